// JPEG, by jpeg-js. That library repeats each sample of colour, so the colour is interpolated here, as libjpeg does it.

import decode from 'jpeg-js/lib/decoder.js';
import { rejectValue } from '../../lib/host-op.js';
import { applyFastGains } from './jpeg-fast.js';
import { readJpegHeader } from './jpeg-header.js';
import { checkPictureSize, decodeWith, MOST_PIXELS, type Picture } from './picture.js';

export interface JpegOptions {
  /** Whether to interpolate colour that is stored at half the size. */
  readonly isFancy?: boolean;
  /** Whether to come closest to libjpeg's fast transform, and not to its accurate one. */
  readonly isFast?: boolean;
}

/** Replaces the repeated samples of a channel with a blend of the nearest two along each axis, as 3 to 1. */
function interpolate({ height, width, data }: Picture, channel: number, [down, across]: readonly number[]): void {
  const samples = data.slice();
  // Past the edge, the nearest sample is the pixel's own.
  const neighbour = (at: number, span: number, size: number): number => {
    const other = at + (at % 2 === 0 ? -1 : 1);
    return span === 2 && other >= 0 && other < size ? other : at;
  };
  for (let y = 0; y < height; y++) {
    const [near, far] = [y, neighbour(y, down, height)].map((row) => 3 * width * row + channel);
    const column = (x: number): number => 3 * samples[near + 3 * x] + samples[far + 3 * x];
    for (let x = 0; x < width; x++)
      data[near + 3 * x] = (3 * column(x) + column(neighbour(x, across, width)) + 8 - (x % 2)) >> 4;
  }
}

/**
 * JFIF's conversion, in place. The fast inverse cosine transform, which is TensorFlow's default, truncates where the
 * library's rounds, so its samples are half a level lower on average. A grey pixel is left grey.
 */
function toRgb(data: Uint8Array, isFast: boolean): void {
  const rounded = new Uint8ClampedArray(data.buffer, data.byteOffset, data.length);
  for (let i = 0; i < data.length; i += 3) {
    const loss = isFast && (data[i + 1] !== 128 || data[i + 2] !== 128) ? 0.5 : 0;
    const luma = data[i] - loss;
    const blue = data[i + 1] - 128 - loss;
    const red = data[i + 2] - 128 - loss;
    rounded[i] = luma + 1.402 * red;
    rounded[i + 1] = luma - 0.344136 * blue - 0.714136 * red;
    rounded[i + 2] = luma + 1.772 * blue;
  }
}

/** With 0 channels, a grey file gives 1 and any other gives 3. */
export function decodeJpeg(
  bytes: Uint8Array,
  channels: number,
  { isFancy = true, isFast = true }: JpegOptions,
): Picture {
  if (![0, 1, 3].includes(channels)) rejectValue(`a JPEG gives 1 or 3 channels, not ${channels}`);
  const { height, width, components, isRgb, transformAt } = readJpegHeader(bytes);
  checkPictureSize(height, width);
  // Adobe's marker would make the library convert the colour itself.
  const plain =
    components.length === 3 && transformAt !== undefined ? bytes.slice().fill(0, transformAt, transformAt + 1) : bytes;
  const limits = { maxResolutionInMP: MOST_PIXELS / 1e6, maxMemoryUsageInMB: 2048 };
  const colour = components.length === 3 && { colorTransform: false };
  const { data } = decodeWith('JPEG', () =>
    decode(plain, { useTArray: true, formatAsRGBA: false, tolerantDecoding: false, ...colour, ...limits }),
  );
  const picture = { height, width, channels: 3, data };
  for (const [channel, component] of components.entries())
    if (isFast && components.length < 4) applyFastGains(picture, channel, component);
  const hasLuma = components.length === 1 || (components.length === 3 && !isRgb);
  if (channels === 1 || (channels === 0 && components.length === 1)) {
    const luma = (at: number): number =>
      hasLuma ? data[at] : 0.299 * data[at] + 0.587 * data[at + 1] + 0.114 * data[at + 2] + 0.5;
    return { height, width, channels: 1, data: new Uint8Array(height * width).map((_, i) => luma(3 * i)) };
  }
  if (components.length === 1) return { ...picture, data: data.map((_, i) => data[i - (i % 3)]) };
  if (components.length === 4) return picture;
  for (const [channel, { span }] of components.entries())
    if (isFancy && Math.max(...span) === 2) interpolate(picture, channel, span);
  if (hasLuma) toRgb(data, isFast);
  return picture;
}
