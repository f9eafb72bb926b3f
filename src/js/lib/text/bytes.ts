// The bytes of one string, for the kernels of host ops.

import { describe, refuse } from '../../runtime/errors.js';
import { decodeText } from '../../runtime/text.js';

/** The same as the core's, for all the strings that one op makes. */
const MOST_BYTES = 2 ** 30;

export function checkByteCount(count: number): number {
  return count <= MOST_BYTES
    ? count
    : refuse('LIMIT_EXCEEDED', '', `the strings that one op makes are past the limit of ${MOST_BYTES} bytes`);
}

export function joinBytes(pieces: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(checkByteCount(pieces.reduce((sum, { length }) => sum + length, 0)));
  let end = 0;
  for (const piece of pieces) {
    whole.set(piece, end);
    end += piece.length;
  }
  return whole;
}

export const isContinuation = (byte: number): boolean => byte >> 6 === 0b10;

/** The bytes of the UTF-8 character at a position, and 1 at the end. */
export function characterWidth(text: Uint8Array, at: number): number {
  let width = 1;
  while (isContinuation(text[at + width])) width++;
  return width;
}

/** One character for each byte, so that strings compare as their bytes do. */
export const asLatin1 = (bytes: Uint8Array): string =>
  bytes.reduce((text, byte) => text + String.fromCharCode(byte), '');

/** For a message. */
export const quoteBytes = (bytes: Uint8Array): string => describe(decodeText(bytes.subarray(0, 256)));
