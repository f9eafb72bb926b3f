// Turns tensors into pictures and masks.
import * as tf from 'tensorcast';
import { formatNumber } from '../../ui/format.js';
import { layoutOf } from '../picture-layout.js';
import type { Picture, Reading } from '../protocol.js';

const SMALLEST_SIDE = 8;
const MOST_PIXELS = 2 ** 24;
/** Told apart with any kind of colour vision (Okabe and Ito). */
const COLOURS = [0xe69f00, 0x56b4e9, 0x009e73, 0xf0e442, 0x0072b2, 0xd55e00, 0xcc79a7];
const MASK_OPACITY = 170;

/** Values as rows, columns and channels. */
interface Planes {
  readonly height: number;
  readonly width: number;
  readonly channels: number;
  readonly values: Float32Array;
  readonly least: number;
  readonly most: number;
}

function planesOf(x: tf.Tensor, height: number, width: number, isPlanar = false): Planes | undefined {
  const channels = x.size / height / width;
  if (!/float|int|bool/.test(x.dtype) || !(channels >= 1) || height * width > MOST_PIXELS) return undefined;
  return tf.tidy(() => {
    const floats = tf.cast(x, 'float32');
    const values = (isPlanar ? tf.transpose(floats.reshape([channels, -1])) : floats).data<Float32Array>();
    return { height, width, channels, values, least: tf.reduceMin(floats).item(), most: tf.reduceMax(floats).item() };
  });
}

function paint({ height, width }: Planes, colourAt: (pixel: number) => readonly number[]): ImageData {
  const image = new ImageData(width, height);
  for (let pixel = 0; pixel < height * width; pixel++) image.data.set(colourAt(pixel), 4 * pixel);
  return image;
}

/** The usual range that the values lie in, give or take an upscaler's overshoot; or else their own. */
function usualLevels({ least, most }: Planes): readonly [number, number] {
  const usual = (
    [
      [0, 1],
      [-1, 1],
      [0, 255],
      [-128, 127],
    ] as const
  ).find(
    ([black, white]) =>
      least >= black - 0.3 * (white - black) &&
      most <= white + 0.3 * (white - black) &&
      most - least > (white - black) / 8,
  );
  return usual ?? (least === most ? [0, Math.max(1, most)] : [least, most]);
}

function asPicture(planes: Planes, [black, white]: readonly [number, number] = usualLevels(planes)): Picture {
  const { width, height, channels, values, least, most } = planes;
  const level = (pixel: number, channel: number) =>
    (255 * (values[pixel * channels + (channel % channels)] - black)) / (white - black);
  const pixels = paint(planes, (pixel) => [
    level(pixel, 0),
    level(pixel, 1),
    level(pixel, 2),
    channels === 4 ? level(pixel, 3) : 255,
  ]);
  return { pixels, caption: `${width} × ${height}, from ${formatNumber(least, 3)} to ${formatNumber(most, 3)}` };
}

/** One picture as the model gets it. `levels` are black and white, if it was made from a file. */
export function inputPicture(x: tf.Tensor, levels?: readonly [number, number]): Picture | undefined {
  const layout = (levels || x.rank > 2) && layoutOf(x.shape);
  const [height, width] = layout ? [layout.height ?? 0, layout.width ?? 0] : [0, 0];
  if (!layout || x.size !== height * width * layout.channels || (!levels && Math.min(height, width) < SMALLEST_SIDE))
    return undefined;
  const planes = planesOf(x, height, width, layout.planar);
  const picture = planes && asPicture(planes, levels);
  return picture && { ...picture, caption: `As the model gets it: ${picture.caption}` };
}

const tinted = (index: number, opacity: number): number[] => [
  ...[16, 8, 0].map((shift) => (COLOURS[index % COLOURS.length] >> shift) & 255),
  opacity,
];

/** Each pixel in the colour of its class. Class 0 is the background. */
function classMap(planes: Planes, classAt: (pixel: number) => number, labels: readonly string[]): Reading {
  const counts = new Map<number, number>();
  const pixels = paint(planes, (pixel) => {
    const index = classAt(pixel);
    counts.set(index, (counts.get(index) ?? 0) + 1);
    return tinted(Math.abs(index - 1), index === 0 ? 0 : MASK_OPACITY);
  });
  const shares = [...counts]
    .sort(([, a], [, b]) => b - a)
    .slice(0, 5)
    .map(
      ([index, count]) =>
        `${labels[index] ?? `class ${index}`} ${Math.round((100 * count) / planes.height / planes.width)}%`,
    );
  return { kind: 'mask', picture: { pixels, caption: shares.join(', ') } };
}

function readPlanes(
  planes: Planes,
  isInteger: boolean,
  input: ImageData | undefined,
  labels: readonly string[],
): Reading | undefined {
  const { height, width, channels, values, least, most } = planes;
  const pixelAt = (pixel: number) => values.subarray(pixel * channels, (pixel + 1) * channels);
  const sumsToOne = (pixel: number) => Math.abs(pixelAt(pixel).reduce((a, b) => a + b) - 1) < 0.01;
  const isSoftmax =
    channels > 1 && least >= 0 && [0, 0.37, 0.71].every((place) => sumsToOne(Math.floor(place * height * width)));
  const isInputSize = input?.height === height && input.width === width;
  const isOverInput = input !== undefined && height <= input.height && width <= input.width;
  if ((isSoftmax && (isOverInput || channels !== 3)) || (isInputSize && (channels === 2 || channels > 4))) {
    return classMap(
      planes,
      (pixel) => pixelAt(pixel).reduce((best, value, i, all) => (value > all[best] ? i : best), 0),
      labels,
    );
  }
  if (channels === 1 && isOverInput && isInteger && most < 200)
    return classMap(planes, (pixel) => values[pixel], labels);
  const isInColour = input?.data.some((level, i, data) => i % 4 === 0 && level !== data[i + 1]);
  if (channels === 1 && isOverInput && isInColour && !isInteger) {
    const areLogits = least < 0 || most > 1;
    const share = (pixel: number) => (areLogits ? 1 / (1 + Math.exp(-values[pixel])) : values[pixel]);
    const pixels = paint(planes, (pixel) => tinted(0, MASK_OPACITY * share(pixel)));
    return {
      kind: 'mask',
      picture: { pixels, caption: `A mask${areLogits ? ' of logits' : ''}, ${width} × ${height}` },
    };
  }
  const isPicture = channels === 1 || channels === 3 || (channels === 4 && !(isOverInput && !isInputSize));
  return isPicture ? { kind: 'picture', picture: asPicture(planes) } : undefined;
}

/** An output with rows and columns, as a picture, a mask or a map of classes. */
export function outputPicture(
  x: tf.Tensor,
  input: ImageData | undefined,
  labels: readonly string[],
): Reading | undefined {
  const isInteger = !x.dtype.includes('float');
  const sizes = x.rank > 2 && x.shape[0] === 1 ? x.shape.slice(1) : x.shape;
  const isMap = sizes.length === 2 && sizes[0] === input?.height && sizes[1] === input.width;
  if (sizes.length !== 3 && !isMap) return undefined;
  const isPlanar =
    !isMap &&
    sizes[2] > 4 &&
    (sizes[0] <= 4 || (sizes[1] === input?.height && sizes[2] === input.width && sizes[0] !== sizes[1]));
  const [height, width] = sizes.slice(Number(isPlanar));
  const planes = Math.min(height, width) >= SMALLEST_SIDE ? planesOf(x, height, width, isPlanar) : undefined;
  return planes && readPlanes(planes, isInteger, input, labels);
}
