// PNG, by fast-png, with the channels and depths that libpng gives TensorFlow.
import type { DecodedPng } from 'fast-png';
import { Unzlib } from 'fflate';
import { rejectValue } from '../../lib/host-op.js';
import { joinBytes } from '../../lib/text/bytes.js';
import { checkPictureSize, decodeWith, type Picture } from './picture.js';

const SIGNATURE_BYTES = 8;
/** A chunk's length, type and checksum. */
const FRAME_BYTES = 12;
/** Deflate expands by 1,032 times at most, so no piece of this size can give much over 64 MiB. */
const SAFE_BYTES = 2 ** 16;

/** The library keeps all that the data expands to, however few pixels the header claims. */
function checkExpansion(compressed: Uint8Array, most: number): void {
  let length = 0;
  const counter = new Unzlib((piece) => {
    length += piece.length;
  });
  for (let at = 0; compressed.length > SAFE_BYTES && at < compressed.length; at += SAFE_BYTES) {
    counter.push(compressed.subarray(at, at + SAFE_BYTES));
    if (length > most) throw new RangeError('it holds more data than its pixels take');
  }
}

/** Checks the size, and gives the file without the chunks that say nothing of the pixels, some of which are compressed. */
function essentialChunks(bytes: Uint8Array): Uint8Array {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const chunks: [type: string, whole: Uint8Array][] = [];
  for (let at = SIGNATURE_BYTES; at + FRAME_BYTES <= bytes.length; at += FRAME_BYTES + view.getUint32(at)) {
    chunks.push([
      String.fromCharCode(...bytes.subarray(at + 4, at + 8)),
      bytes.subarray(at, at + FRAME_BYTES + view.getUint32(at)),
    ]);
  }
  const [[firstType, header] = [], ...rest] = chunks;
  if (firstType !== 'IHDR' || header?.length !== FRAME_BYTES + 13)
    return rejectValue('the PNG is truncated or damaged');
  const [width, height] = [view.getUint32(16), view.getUint32(20)];
  checkPictureSize(height, width);
  const [depth, isInterlaced] = [bytes[24], bytes[28] > 0];
  if (isInterlaced && depth < 8)
    rejectValue('an interlaced PNG of fewer than 8 bits is not supported; save it without interlacing');
  const compressed = joinBytes(rest.flatMap(([type, whole]) => (type === 'IDAT' ? whole.subarray(8, -4) : [])));
  // A pixel takes up to 8 bytes, and an interlaced row has up to 2 more.
  decodeWith('PNG', () => checkExpansion(compressed, height * (8 * width + 8)));
  const kept = rest.filter(([type]) => /PLTE|tRNS|IDAT|IEND/.test(type)).map(([, whole]) => whole);
  return joinBytes([bytes.subarray(0, SIGNATURE_BYTES), header, ...kept]);
}

/** One sample for each element. Rows of fewer than 8 bits are packed from the high end, and start on a byte. */
function samplesOf({ data, depth, width, height }: DecodedPng): ArrayLike<number> {
  if (depth >= 8) return data;
  const rowBits = 8 * Math.ceil((width * depth) / 8);
  return new Uint8Array(width * height).map((_, i) => {
    const bit = Math.floor(i / width) * rowBits + (i % width) * depth;
    return (data[Math.floor(bit / 8)] >> (8 - depth - (bit % 8))) & (2 ** depth - 1);
  });
}

/** Gives a function that writes a pixel's red, green, blue and alpha, from 0 to `most`. */
function pixelReader(png: DecodedPng, most: number): (pixel: number, rgba: Uint16Array) => void {
  const { channels, palette, transparency, depth } = png;
  const samples = samplesOf(png);
  const [colours, scale] = [channels < 3 ? 1 : 3, most / (2 ** depth - 1)];
  if (palette && channels === 1) {
    const entries = palette.map(([red, green, blue, alpha = most]) => [red, green, blue, alpha]);
    return (pixel, rgba) => rgba.set(entries[samples[pixel]] ?? [0, 0, 0, most]);
  }
  return (pixel, rgba) => {
    const at = pixel * channels;
    for (let i = 0; i < 3; i++) rgba[i] = scale * samples[at + (i % colours)];
    if (channels > colours) rgba[3] = samples[at + colours];
    else rgba[3] = transparency?.every((sample, i) => sample === samples[at + i]) ? 0 : most;
  };
}

/** With 0 channels, the file's own. Samples have 16 bits if `isDeep`, and otherwise 8. */
export function decodePng(bytes: Uint8Array, wanted: number, isDeep: boolean): Picture {
  const essential = essentialChunks(bytes);
  // The bundler puts the library here, to start at its first use: it needs a TextDecoder, which Jest's jsdom lacks.
  const { decode }: typeof import('fast-png') = require('fast-png');
  const png = decodeWith('PNG', () => decode(essential, { checkCrc: true }));
  const { height, width, depth } = png;
  const own = png.channels === 1 && png.palette ? png.palette[0]?.length : png.channels;
  const channels = wanted || own;
  if (channels === png.channels && !png.palette && depth === (isDeep ? 16 : 8))
    return { height, width, channels, data: png.data as Uint8Array };
  const read = pixelReader(png, depth === 16 ? 0xffff : 0xff);
  const scale = isDeep === (depth === 16) ? 1 : isDeep ? 257 : 1 / 256;
  const data = new (isDeep ? Uint16Array : Uint8Array)(height * width * channels);
  const rgba = new Uint16Array(4);
  for (let pixel = 0; pixel < height * width; pixel++) {
    read(pixel, rgba);
    // libpng's weights for grey, which it rounds only at 16 bits.
    if (channels < 3)
      rgba.set([(9797 * rgba[0] + 19234 * rgba[1] + 3737 * rgba[2] + (depth === 16 ? 16384 : 0)) / 32768, rgba[3]]);
    for (let i = 0; i < channels; i++) data[pixel * channels + i] = scale * rgba[i];
  }
  return { height, width, channels, data };
}
