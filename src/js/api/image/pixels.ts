// Between tensors and the pixels of a canvas.

import { eagerly } from '../../graph/dispatch/context.js';
import type { NameOption, TensorLike } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { checkBytes } from '../../runtime/arguments.js';
import { formatShape, refuse } from '../../runtime/errors.js';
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

/** An `ImageData` as uint8 of shape `[height, width, 3]`. */
export const fromPixels: (pixels: Pixels, numChannels?: number | FromPixelsOptions) => Tensor<'uint8'> = (...args) =>
  compose(
    'image.fromPixels',
    'pixels; numChannels',
    args,
    (pixels: Pixels | null, { numChannels = 3 }: FromPixelsOptions) => {
      if (!ArrayBuffer.isView(pixels?.data) || pixels.data.BYTES_PER_ELEMENT !== 1) {
        reject('pixels', "an ImageData of bytes, as a canvas context's getImageData gives", pixels);
      }
      const shape = [integer('height', pixels.height, 0), integer('width', pixels.width, 0), 4];
      const all = fromBytes(checkBytes('', pixels.data), 'uint8', shape);
      return ops.slice(all, [0, 0, 0], [-1, -1, choice('numChannels', numChannels, [1, 2, 3, 4])]);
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
 * Floats run from 0 to 1 and integers from 0 to 255; values outside are clipped.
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
  const levels = x.type.info.kind === 'float' ? round(multiply(inDType(x, 'float32'), 255)) : x;
  const bytes = ops.reshape(ops.saturateCast(levels, { dtype: 'uint8' }), [height, width, channels]);
  const opaque = ops.broadcastTo(operand(255, 'uint8'), [height, width, 1]);
  const rgba = ops.gather(ops.concat([bytes, opaque], 2), sources, 2) as Tensor;
  return { data: new Uint8ClampedArray(rgba.bytes().buffer), width, height };
}
