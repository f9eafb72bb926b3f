// Between tensors and the pixels of a canvas.

import type { Value } from '../../graph/dispatch/bind.js';
import { eagerly } from '../../graph/dispatch/context.js';
import type { NameOption, TensorLike } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { checkBytes } from '../../runtime/arguments.js';
import { describe, formatShape, refuse, tagOf } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import { Tensor } from '../../runtime/tensor.js';
import { compose, invoke } from '../calling/invoke.js';
import { choice, integer, operand, rankOf, reject, requireKind } from '../calling/operands.js';
import { fromBytes } from '../creation.js';
import { multiply, round } from '../elementwise.js';

/** What an `ImageData` holds: four bytes for each pixel, by rows. */
export interface Pixels<Data = Uint8ClampedArray | Uint8Array> {
  /** Red, green, blue and alpha. */
  readonly data: Data;
  /** In pixels. */
  readonly width: number;
  /** In pixels. */
  readonly height: number;
}

/** Options of `image.fromPixels`. */
export interface FromPixelsOptions extends NameOption {
  /** How many of red, green, blue and alpha to keep, 3 by default. */
  numChannels?: 1 | 2 | 3 | 4;
}

/**
 * An `ImageData`, or what a browser can draw: a video, an image, a canvas, an `ImageBitmap` or a `VideoFrame`. They are
 * told by their sizes, so that a project without the DOM's types can compile.
 */
export type PixelSource =
  Pixels | { readonly width: number; readonly height: number } | { readonly displayWidth: number };

/** Kept, since a video is read many times a second. */
let canvas: OffscreenCanvasRenderingContext2D | undefined;

/** The size of the picture itself, and not the one that the page gives it. */
function naturalSize(source: object): readonly number[] | undefined {
  const { videoWidth, videoHeight, readyState, naturalWidth, naturalHeight, complete } = source as HTMLVideoElement &
    HTMLImageElement;
  const { displayWidth, displayHeight, width, height } = source as VideoFrame & ImageBitmap;
  const tag = tagOf(source);
  if (tag === 'HTMLVideoElement')
    return readyState >= HTMLMediaElement.HAVE_CURRENT_DATA ? [videoWidth, videoHeight] : [0, 0];
  if (tag === 'HTMLImageElement') return complete ? [naturalWidth, naturalHeight] : [0, 0];
  if (tag === 'VideoFrame') return [displayWidth, displayHeight];
  return /^(HTMLCanvasElement|OffscreenCanvas|ImageBitmap)$/.test(tag) ? [width, height] : undefined;
}

function drawn(source: CanvasImageSource, [width, height]: readonly number[]): ImageData {
  if (!(width > 0 && height > 0)) {
    const remedy =
      "await an image's decode(), or a video's loadeddata event, and read a bitmap or a frame before it is closed";
    refuse('INVALID_ARGUMENT', '', `${describe(source)} has no pixels; ${remedy}`);
  }
  canvas ??= new OffscreenCanvas(width, height).getContext('2d', {
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  if (canvas.canvas.width !== width || canvas.canvas.height !== height) Object.assign(canvas.canvas, { width, height });
  // Otherwise the picture before would show through what is transparent.
  canvas.globalCompositeOperation = 'copy';
  try {
    canvas.drawImage(source, 0, 0, width, height);
    return canvas.getImageData(0, 0, width, height);
  } catch (cause) {
    // A canvas that has held another site's picture can never be read again.
    canvas = undefined;
    const isForeign = (cause as Error).name === 'SecurityError';
    const problem = isForeign
      ? "is from another site; that must allow it with CORS, and the element needs crossOrigin = 'anonymous'"
      : 'cannot be drawn';
    return refuse('INVALID_ARGUMENT', '', `${describe(source)} ${problem}`, { cause });
  }
}

function pixelsIn(source: unknown): Pixels {
  const { data } = (source ?? {}) as Partial<Pixels>;
  if (ArrayBuffer.isView(data) && data.BYTES_PER_ELEMENT === 1) return source as Pixels;
  const size = naturalSize(source ?? {});
  if (size) return drawn(source as CanvasImageSource, size);
  return reject('pixels', 'an ImageData of bytes, a video, an image, a canvas, an ImageBitmap or a VideoFrame', source);
}

/**
 * A picture as uint8 of shape `[height, width, 3]`, at its own size. It may be an `ImageData`, a `<video>`, an `<img>`, a
 * canvas, an `ImageBitmap` or a `VideoFrame`.
 * @example tf.image.resize(tf.image.fromPixels(video), [224, 224]).divide(255).expandDims(0)
 */
export const fromPixels: (pixels: PixelSource, numChannels?: number | FromPixelsOptions) => Tensor<'uint8'> = (
  ...args
) =>
  compose(
    'image.fromPixels',
    'pixels; numChannels',
    args,
    (source: unknown, { numChannels = 3 }: FromPixelsOptions) => {
      const sources = [0, 1, 2, 3].slice(0, choice('numChannels', numChannels, [1, 2, 3, 4]));
      const { data, height, width } = pixelsIn(source);
      const all = fromBytes(checkBytes('', data), 'uint8', [
        integer('height', height, 0),
        integer('width', width, 0),
        4,
      ]);
      return numChannels === 4 ? all : ops.swizzleChannels(all, { sources });
    },
  );

/** Which of an image's channels, or the opaque one after them, gives red, green, blue and alpha. */
const SOURCES = [
  [0, 0, 0, 1],
  [0, 0, 0, 1],
  [0, 1, 2, 3],
  [0, 1, 2, 3],
];

/**
 * An image of shape `[height, width]` or with 1 to 4 channels, as the parts of `new ImageData(data, width, height)`.
 * Floats run from 0 to 1 and integers from 0 to 255; values outside are clipped, but floats that are far outside are
 * refused, as they would be all white or all black.
 */
export const toPixels: (image: TensorLike) => Pixels<Uint8ClampedArray<ArrayBuffer>> = (...args) =>
  invoke('image.toPixels', 'image', args, (image: unknown) => eagerly(() => tidy(() => pixelsOf(image))));

function pixelsOf(image: unknown): Pixels {
  const x = requireKind(operand(image), 'float', 'int', 'uint');
  if (!(x instanceof Tensor)) reject('image', 'a tensor; run the graph first', image);
  rankOf('image', x, 2, 3);
  const [height, width, channels = 1] = x.shape;
  const sources =
    SOURCES[channels - 1] ??
    refuse('INVALID_SHAPE', '', `image has shape ${formatShape(x.shape)} but must end in 1 to 4 channels`);
  const levels = x.type.info.kind === 'float' ? round(multiply(checkUnitRange(inDType(x, 'float32')), 255)) : x;
  const bytes = ops.reshape(ops.saturateCast(levels, { dtype: 'uint8' }), [height, width, channels]);
  const rgba = ops.swizzleChannels(bytes, { sources }) as Tensor;
  return { data: new Uint8ClampedArray(rgba.bytes().buffer), width, height };
}

/** Filters and networks overshoot a little. Floats that are further out than this are on another scale. */
const LOWEST = -0.5;
const HIGHEST = 2;

function checkUnitRange(x: Value): Value {
  // A NaN is drawn as black, and must not hide the range of the rest.
  const extremes = (values: Value): number[] =>
    [ops.reduceMin(values), ops.reduceMax(values)].map((end) => (end as Tensor).item() as number);
  const found = extremes(x);
  const [low, high] = found.some(Number.isNaN) ? extremes(ops.where(ops.isNan(x), 0, x)) : found;
  if (low >= LOWEST && high <= HIGHEST) return x;
  const remedy =
    Math.max(-low, high) <= HIGHEST
      ? 'if they run from -1 to 1, add 1 and divide by 2'
      : 'if they run from 0 to 255, divide by 255; to clip them, use clipByValue(image, 0, 1)';
  const range = [low, high].map((end) => Number(end.toPrecision(4))).join(' to ');
  return refuse('INVALID_VALUE', '', `floats must run from 0 to 1, but these run from ${range}; ${remedy}`);
}
