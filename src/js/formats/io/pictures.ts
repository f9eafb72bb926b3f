// The ops that decode pictures. As in TensorFlow, each tells the format by the content, whatever the op is called.

import type { Value } from '../../graph/dispatch/bind.js';
import {
  expectDType,
  type HostArray,
  hostOp,
  int64s,
  rejectShape,
  rejectValue,
  type Strings,
} from '../../lib/host-op.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { quoteBytes } from '../../lib/text/bytes.js';
import type { DType } from '../../runtime/dtypes.js';
import { refuse } from '../../runtime/errors.js';
import type { JpegOptions } from './jpeg.js';
import { decodeJpeg } from './jpeg.js';
import { readJpegHeader } from './jpeg-header.js';
import type { Picture } from './picture.js';
import { decodePng } from './png.js';

export interface Decoding extends JpegOptions {
  /** 0 for the file's own. */
  readonly channels: number;
  readonly dtype: DType;
  /** For a JPEG: how many times smaller to make it. */
  readonly ratio?: number;
}

function formatOf({ shape, data: [bytes] }: Strings): 'JPEG' | 'PNG' {
  if (shape.length > 0) rejectShape('the contents must be one string');
  const start = String.fromCharCode(...bytes.subarray(0, 12));
  if (start.startsWith('\xff\xd8\xff')) return 'JPEG';
  if (start.startsWith('\x89PNG\r\n')) return 'PNG';
  const other = /^GIF|^BM|WEBP$/.exec(start)?.[0].replace('BM', 'BMP');
  return rejectValue(
    `the contents must be a JPEG or a PNG, not ${other ? `a ${other}` : quoteBytes(bytes.subarray(0, 16))}`,
  );
}

/** The mean of each square of pixels. */
function shrunk({ height, width, channels, data }: Picture, ratio: number): Picture {
  const [rows, columns] = [height, width].map((size) => Math.ceil(size / ratio));
  const means = new Uint8Array(rows * columns * channels).map((_, i) => {
    const pixel = Math.floor(i / channels);
    let sum = 0;
    for (let j = 0; j < ratio ** 2; j++) {
      const y = Math.min(ratio * Math.floor(pixel / columns) + Math.floor(j / ratio), height - 1);
      const x = Math.min(ratio * (pixel % columns) + (j % ratio), width - 1);
      sum += data[(y * width + x) * channels + (i % channels)];
    }
    return Math.round(sum / ratio ** 2);
  });
  return { height: rows, width: columns, channels, data: means };
}

function decode([contents]: Strings[], { channels: wanted, dtype, ratio = 1, ...jpeg }: Decoding): HostArray[] {
  const isJpeg = formatOf(contents) === 'JPEG';
  const whole = isJpeg
    ? decodeJpeg(contents.data[0], wanted, { ...jpeg, isFast: jpeg.isFast !== false && ratio === 1 })
    : decodePng(contents.data[0], wanted, dtype !== 'uint8');
  const { height, width, channels, data } = isJpeg && ratio > 1 ? shrunk(whole, ratio) : whole;
  const shape = [height, width, channels];
  if (dtype === 'float32')
    return [{ shape, data: Float32Array.from(data, (sample) => sample / (isJpeg ? 0xff : 0xffff)) }];
  return [{ shape, data: isJpeg && dtype === 'uint16' ? Uint16Array.from(data, (sample) => sample << 8) : data }];
}

const decodeOp = /* @__PURE__ */ hostOp('decodeImage', decode);
const shapeOp = /* @__PURE__ */ hostOp('extractJpegShape', ([contents]: Strings[]) => {
  if (formatOf(contents) !== 'JPEG') rejectValue('the contents must be a JPEG');
  const { height, width, components } = readJpegHeader(contents.data[0]);
  return [int64s([height, width, components.length])];
});

/** Gives [height, width, channels]. Floats run from 0 to 1. */
export function decodePicture(contents: Value, decoding: Decoding): Value {
  const { channels, dtype, ratio = 1 } = decoding;
  if (![0, 1, 3, 4].includes(channels))
    refuse('INVALID_ARGUMENT', '', `channels must be 0, 1, 3 or 4, not ${channels}`);
  if (![1, 2, 4, 8].includes(ratio)) refuse('INVALID_ARGUMENT', '', `ratio must be 1, 2, 4 or 8, not ${ratio}`);
  if (!/^(uint8|uint16|float32)$/.test(dtype))
    refuse('INVALID_DTYPE', '', `it gives uint8, uint16 or float32, not ${dtype}`);
  return decodeOp(
    [expectDType('the contents', contents, 'string')],
    [[dtype, [null, null, channels || null]]],
    decoding,
  )[0];
}

/** `window` is the top, left, height and width. */
export function cropPicture(picture: Value, window: Value): Value {
  const [corner, size] = ops.split(window, 0, undefined, { count: 2 });
  return ops.slice(picture, ops.concat([corner, [0]], 0), ops.concat([size, [-1]], 0));
}

export function jpegShape(contents: Value, dtype: DType): Value {
  return inDType(shapeOp([expectDType('the contents', contents, 'string')], [['int64', [3]]])[0], dtype);
}
