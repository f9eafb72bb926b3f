// NumPy's strings: UTF-32 or bytes, padded with zeros to one width.
import { sizeOf } from '../runtime/stored.js';
import { allocate, decodeText } from './bytes.js';
import type { Fail } from './failure.js';
import type { NpyLayout } from './npy-header.js';

/** Strings of no width take no room in a file, so its size does not bound their number. */
const MAX_EMPTY_STRINGS = 16_777_216;
const LAST_CODE_POINT = 0x10ffff;

function decodeUtf32(bytes: Uint8Array, bigEndian: boolean): string {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  let end = bytes.length;
  while (end > 0 && view.getUint32(end - 4) === 0) end -= 4;
  let text = '';
  for (let at = 0; at < end; at += 4) {
    const point = view.getUint32(at, !bigEndian);
    if (point > LAST_CODE_POINT) throw new RangeError();
    text += String.fromCodePoint(point);
  }
  return text;
}

function decodeBytes(bytes: Uint8Array): string {
  let end = bytes.length;
  while (end > 0 && bytes[end - 1] === 0) end--;
  return decodeText(bytes.subarray(0, end), true);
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
export function decodeStrings(data: Uint8Array, layout: NpyLayout, fail: Fail): string[] {
  const { shape, width, unicode, bigEndian, fortranOrder } = layout;
  const length = sizeOf(shape);
  if (width === 0 && length > MAX_EMPTY_STRINGS) fail(`it claims ${length} strings of no width`, 'LIMIT_EXCEEDED');
  return Array.from({ length }, (_, position) => {
    const start = width * (fortranOrder ? fortranPosition(position, shape) : position);
    const bytes = data.subarray(start, start + width);
    try {
      return unicode ? decodeUtf32(bytes, bigEndian) : decodeBytes(bytes);
    } catch {
      return fail(`string ${position} is not valid ${unicode ? 'UTF-32' : 'UTF-8'}`);
    }
  });
}

export function encodeStrings(strings: readonly string[], fail: Fail): { descr: string; data: Uint8Array } {
  const longest = strings.reduce((length, text) => Math.max(length, [...text].length), 1);
  const data = allocate(4 * longest * strings.length, fail);
  const points = new Uint32Array(data.buffer);
  strings.forEach((text, i) => {
    if (text.endsWith('\0')) fail(`string ${i} ends with a NUL, which NumPy would drop`, 'INVALID_VALUE');
    points.set(
      Array.from(text, (character) => character.codePointAt(0) as number),
      i * longest,
    );
  });
  return { descr: `<U${longest}`, data };
}
