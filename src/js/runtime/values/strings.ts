// A string tensor holds bytes, laid out as include/tensorcast/strings.h says. Text is stored as UTF-8.

import { bytesOf } from '../core/cells.js';
import { allocateStored, type Stored, sizeOf } from '../core/stored.js';
import { typeNamed } from '../dtypes.js';
import { decodeText, encodeText } from '../text.js';

const END_BYTES = 4;
/** The first of the three bytes that UTF-8's scheme gives a surrogate, which it otherwise leaves unused. */
const SURROGATE_LEAD = 0xed;

/** Half of a surrogate pair is kept too, as in WTF-8, so that every JavaScript string comes back as it went in. */
function encode(text: string): Uint8Array {
  const bytes = encodeText(text);
  let [at, from] = [0, 0];
  for (const { index } of text.matchAll(/\p{Surrogate}/gu)) {
    at += encodeText(text.slice(from, index)).length;
    from = index;
    const unit = text.charCodeAt(index);
    bytes.set([SURROGATE_LEAD, 0x80 | ((unit >> 6) & 63), 0x80 | (unit & 63)], at);
  }
  return bytes;
}

function decode(bytes: Uint8Array): string {
  let [text, from] = ['', 0];
  for (let at = bytes.indexOf(SURROGATE_LEAD); at >= 0; at = bytes.indexOf(SURROGATE_LEAD, at + 1)) {
    if (bytes[at + 1] >> 5 !== 0b101 || bytes[at + 2] >> 6 !== 0b10) continue;
    const unit = 0xd000 | ((bytes[at + 1] & 63) << 6) | (bytes[at + 2] & 63);
    text += decodeText(bytes.subarray(from, at)) + String.fromCharCode(unit);
    from = at + 3;
  }
  return text + decodeText(bytes.subarray(from));
}

export function storeStrings(
  caller: string,
  strings: readonly (string | Uint8Array)[],
  shape: readonly number[],
): Stored {
  const each = strings.map((item) => (typeof item === 'string' ? encode(item) : item));
  const stored = allocateStored(caller, typeNamed('string'), shape, packedLength(each));
  packStrings(each, bytesOf(stored.cell));
  return stored;
}

export function packedLength(each: readonly Uint8Array[]): number {
  return each.reduce((sum, { length }) => sum + END_BYTES + length, 0);
}

export function packStrings(each: readonly Uint8Array[], bytes: Uint8Array): void {
  const start = END_BYTES * each.length;
  const ends = new Uint32Array(bytes.buffer, bytes.byteOffset, each.length);
  let end = 0;
  for (const [i, item] of each.entries()) {
    bytes.set(item, start + end);
    ends[i] = end += item.length;
  }
}

/** Views of the strings in a copy of a tensor's storage. */
export function byteStringsIn(bytes: Uint8Array, shape: readonly number[]): Uint8Array[] {
  const ends = new Uint32Array(bytes.buffer, bytes.byteOffset, sizeOf(shape));
  const text = bytes.subarray(ends.byteLength);
  return Array.from(ends, (end, i) => text.subarray(ends[i - 1] ?? 0, end));
}

/** Gives a function from a flat position to a copy of that string's bytes. */
export function byteStringReader(stored: Stored): (index: number) => Uint8Array<ArrayBuffer> {
  const bytes = bytesOf(stored.cell);
  const ends = new Uint32Array(bytes.buffer, bytes.byteOffset, sizeOf(stored.shape));
  const text = bytes.subarray(ends.byteLength);
  return (index) => text.slice(ends[index - 1] ?? 0, ends[index]);
}

export function stringReader(stored: Stored): (index: number) => string {
  const read = byteStringReader(stored);
  return (index) => decode(read(index));
}
