import * as tf from 'tensorcast';
import { formatShape } from '../../ui/format.js';
import type { InputValue } from '../protocol.js';

/** A photograph is reduced to this, for a model that takes any size. */
const LONGEST_SIDE = 1024;
/** The shares of red, green and blue in grey, as in tf.image.rgb_to_grayscale. */
const GREY = [0.2989, 0.587, 0.114];

type Size = number | null;

interface Layout {
  height: Size;
  width: Size;
  channels: number;
  /** Whether each channel is a plane of its own. */
  planar?: boolean;
  shape(height: number, width: number): number[];
}

const isChannelCount = (size: Size): size is number => size === 1 || size === 3 || size === 4;

/** Where an image goes in an input of this shape, if it has room for one. */
function layoutOf(sizes: readonly Size[], usualChannels: number): Layout | undefined {
  const batch = sizes.length === 4 ? [1] : [];
  if (sizes.length === 3 || sizes.length === 4) {
    const [a, b, c] = sizes.slice(-3);
    if (isChannelCount(c) || (c === null && sizes.length === 4 && !isChannelCount(a))) {
      return {
        height: a,
        width: b,
        channels: c ?? usualChannels,
        shape: (h, w) => [...batch, h, w, c ?? usualChannels],
      };
    }
    const channels = a ?? (sizes.length === 3 ? 1 : null);
    if (!isChannelCount(channels)) return undefined;
    return { height: b, width: c, channels, planar: true, shape: (h, w) => [...batch, channels, h, w] };
  }
  // Flat and square, as MNIST's 784.
  const side = Math.sqrt(sizes[1] ?? 0);
  const isFlat = sizes.length === 2 && side > 1 && Number.isInteger(side);
  return isFlat ? { height: side, width: side, channels: 1, shape: () => [1, side * side] } : undefined;
}

/** Decodes and resizes an image to suit an input, and gives the function that makes the tensor. */
export async function readImage(
  file: File,
  { dtype, shape }: tf.ModelPort,
  { pixelRange, grey }: InputValue,
  notes: string[],
): Promise<() => tf.Tensor> {
  const layout = layoutOf(shape ?? [null, null, null, null], grey ? 1 : 3);
  if (!layout)
    throw new Error(`An input of shape ${formatShape(shape)} has no room for an image. Choose an .npy file.`);
  const image = await createImageBitmap(file).catch(() => {
    throw new Error('This browser cannot read that image. Save it as PNG or JPEG.');
  });
  const reduction = Math.min(1, LONGEST_SIDE / Math.max(image.width, image.height));
  const height = layout.height ?? Math.ceil(image.height * reduction);
  const width = layout.width ?? Math.ceil(image.width * reduction);
  if (height !== image.height || width !== image.width)
    notes.push(`Resized from ${image.width} × ${image.height} to ${width} × ${height}.`);
  const context = new OffscreenCanvas(width, height).getContext('2d') as OffscreenCanvasRenderingContext2D;
  context.imageSmoothingQuality = 'high';
  context.drawImage(image, 0, 0, width, height);
  image.close();
  const { data } = context.getImageData(0, 0, width, height);

  const { channels, planar } = layout;
  const isFloat = tf.dtypeInfo(dtype).kind === 'float';
  const [black, white] = (isFloat && pixelRange) || [0, 255];
  const count = width * height;
  const values = new Float32Array(count * channels);
  for (let pixel = 0; pixel < count; pixel++) {
    for (let channel = 0; channel < channels; channel++) {
      const level =
        channels === 1
          ? Math.round(GREY.reduce((sum, share, i) => sum + share * data[4 * pixel + i], 0))
          : data[4 * pixel + channel];
      values[planar ? channel * count + pixel : pixel * channels + channel] = black + (level * (white - black)) / 255;
    }
  }
  return () => tf.cast(tf.reshape(values, layout.shape(height, width)), dtype);
}
