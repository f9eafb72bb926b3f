import * as tf from 'tensorcast';
import { formatShape } from '../../ui/format.js';
import { layoutOf } from '../picture-layout.js';
import type { InputValue } from '../protocol.js';

/** A photograph is reduced to this, for a model that takes any size. */
const LONGEST_SIDE = 1024;
/** The shares of red, green and blue in grey, as in tf.image.rgb_to_grayscale. */
const GREY = [0.2989, 0.587, 0.114];

/** What black and white are in an input. */
export function levelsOf(dtype: tf.DType, range: InputValue['pixelRange'] = [0, 1]): [number, number] {
  if (tf.dtypeInfo(dtype).kind === 'float') return range;
  if (dtype === 'int16') return [0, 32767];
  return dtype === 'int8' ? [-128, 127] : [0, 255];
}

/** Decodes and resizes an image to suit an input, and gives the function that makes the tensor. */
export async function readImage(
  file: File,
  { dtype, shape }: tf.ModelPort,
  { pixelRange, grey }: InputValue,
  notes: string[],
): Promise<() => tf.Tensor> {
  const layout = layoutOf(shape, grey ? 1 : 3);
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
  // Without a channel for transparency, a picture is seen as it would be on a page.
  if (layout.channels !== 4) Object.assign(context, { fillStyle: 'white' }).fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0, width, height);
  image.close();
  const { data } = context.getImageData(0, 0, width, height);

  const { channels, planar } = layout;
  const [black, white] = levelsOf(dtype, pixelRange);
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
