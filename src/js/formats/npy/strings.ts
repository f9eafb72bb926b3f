// NumPy's strings: UTF-32 or bytes, padded with zeros to one width.
import { sizeOf } from '../../runtime/core/stored.js';
import type { Tensor } from '../../runtime/tensor.js';
import { decodeText } from '../../runtime/text.js';
import { byteStringReader } from '../../runtime/values/strings.js';
import { allocate } from '../bytes.js';
import type { Fail } from '../failure.js';
import type { NpyLayout } from './header.js';

/** Strings of no width take no room in a file, so its size does not bound their number. */
const MAX_EMPTY_STRINGS = 16_777_216;
const LAST_CODE_POINT = 0x10ffff;

function decodeUtf32(bytes: Uint8Array, bigEndian: boolean, fail: Fail): string {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let end = bytes.length;
  while (end > 0 && view.getUint32(end - 4) === 0) end -= 4;
  let text = '';
  for (let at = 0; at < end; at += 4) {
    const point = view.getUint32(at, !bigEndian);
    if (point > LAST_CODE_POINT) fail('its strings are not valid UTF-32');
    text += String.fromCodePoint(point);
  }
  return text;
}

function withoutPadding(bytes: Uint8Array): Uint8Array {
  let end = bytes.length;
  while (end > 0 && bytes[end - 1] === 0) end--;
  return bytes.subarray(0, end);
}

/** Where a Fortran-order array keeps the element at a row-major position. */
function fortranPosition(position: number, shape: readonly number[]): number {
  let [rest, stored] = [position, 0];
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    stored = stored * shape[axis] + (rest % shape[axis]);
    rest = Math.floor(rest / shape[axis]);
  }
  return stored;
}

/** The strings of an array, in row-major order. */
export function decodeStrings(data: Uint8Array, layout: NpyLayout, fail: Fail): (string | Uint8Array)[] {
  const { shape, width, unicode, bigEndian, fortranOrder } = layout;
  const length = sizeOf(shape);
  if (width === 0 && length > MAX_EMPTY_STRINGS) fail(`it claims ${length} strings of no width`, 'LIMIT_EXCEEDED');
  return Array.from({ length }, (_, position) => {
    const start = width * (fortranOrder ? fortranPosition(position, shape) : position);
    const bytes = data.subarray(start, start + width);
    return unicode ? decodeUtf32(bytes, bigEndian, fail) : withoutPadding(bytes);
  });
}

/** Each string's code points, or undefined if some string is not text. */
function codePointsOf(strings: Uint8Array[]): Uint32Array[] | undefined {
  try {
    return strings.map((bytes) => Uint32Array.from(decodeText(bytes, true), (text) => text.codePointAt(0) as number));
  } catch {
    return undefined;
  }
}

/** Text is written as UTF-32, and other strings as their bytes. */
export function encodeStrings(tensor: Tensor, fail: Fail): { descr: string; data: Uint8Array } {
  const read = byteStringReader(tensor.storedFor('writeNpy'));
  const strings = Array.from({ length: tensor.size }, (_, i) => read(i));
  const points = codePointsOf(strings);
  const rows: (Uint8Array | Uint32Array)[] = points ?? strings;
  const longest = rows.reduce((length, row) => Math.max(length, row.length), 1);
  const data = allocate((points ? 4 : 1) * longest * rows.length, fail);
  const units = points ? new Uint32Array(data.buffer) : data;
  rows.forEach((row, i) => {
    if (row.at(-1) === 0) fail(`string ${i} ends with a NUL, which NumPy would drop`, 'INVALID_VALUE');
    units.set(row, i * longest);
  });
  return { descr: `${points ? '<U' : '|S'}${longest}`, data };
}
