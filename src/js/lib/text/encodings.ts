// Reading and writing one character in each of Unicode's encodings. The platform's decoders do not say where each
// character starts, nor tell a malformed sequence from a real U+FFFD.

import { describe, refuse } from '../../runtime/errors.js';
import { encodeText } from '../../runtime/text.js';

export const MALFORMED = -1;

/** Gives the code point at a position, or MALFORMED, and the bytes that it takes. */
export type CharacterReader = (bytes: Uint8Array, at: number) => [code: number, width: number];

export const isScalarValue = (code: number): boolean => code >= 0 && code <= 0x10ffff && code >> 11 !== 0xd800 >> 11;

/** As the Unicode standard advises, a malformed sequence is as long as it could still have been well formed. */
const readUtf8: CharacterReader = (bytes, at) => {
  const lead = bytes[at];
  if (lead < 0x80) return [lead, 1];
  if (lead < 0xc2 || lead > 0xf4) return [MALFORMED, 1];
  const width = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  // The second byte rules out overlong forms, surrogates and what is past the last plane.
  let least = lead === 0xe0 ? 0xa0 : lead === 0xf0 ? 0x90 : 0x80;
  let most = lead === 0xed ? 0x9f : lead === 0xf4 ? 0x8f : 0xbf;
  let code = lead & (0x7f >> width);
  for (let i = 1; i < width; i++, least = 0x80, most = 0xbf) {
    if (!(bytes[at + i] >= least && bytes[at + i] <= most)) return [MALFORMED, i];
    code = (code << 6) | (bytes[at + i] & 0x3f);
  }
  return [code, width];
};

function unitReader(width: 2 | 4, isLittleEndian: boolean): CharacterReader {
  const unitAt = (bytes: Uint8Array, at: number): number => {
    let unit = 0;
    for (let i = 0; i < width; i++) unit = 256 * unit + bytes[at + (isLittleEndian ? width - 1 - i : i)];
    return unit;
  };
  return (bytes, at) => {
    const [unit, next] = [unitAt(bytes, at), unitAt(bytes, at + width)];
    if (width === 2 && unit >> 10 === 0xd800 >> 10 && next >> 10 === 0xdc00 >> 10) {
      return [String.fromCharCode(unit, next).codePointAt(0) as number, 4];
    }
    return [isScalarValue(unit) ? unit : MALFORMED, width];
  };
}

export function readerFor(encoding: string): CharacterReader {
  const name = encoding.toUpperCase().replace(/[-_ ]/g, '');
  const [, bits, order] = /^UTF(16|32)([BL])E$/.exec(name) ?? [];
  if (bits) return unitReader(bits === '16' ? 2 : 4, order === 'L');
  if (name === 'UTF8') return readUtf8;
  if (name === 'ISO88591' || name === 'LATIN1') return (bytes, at) => [bytes[at], 1];
  if (name === 'USASCII' || name === 'ASCII') return (bytes, at) => [bytes[at] < 0x80 ? bytes[at] : MALFORMED, 1];
  return refuse(
    'UNSUPPORTED_OP',
    '',
    `the encoding ${describe(encoding)} is not UTF-8, UTF-16 or UTF-32 with BE or LE, Latin-1 or ASCII`,
  );
}

export const OUTPUT_ENCODINGS = ['UTF-8', 'UTF-16-BE', 'UTF-32-BE'] as const;
/** An encoding that text can be written in. */
export type OutputEncoding = (typeof OUTPUT_ENCODINGS)[number];

export function encodeCodes(codes: readonly number[], encoding: OutputEncoding): Uint8Array {
  if (encoding === 'UTF-32-BE') return Uint8Array.from(codes.flatMap((code) => [0, code >> 16, code >> 8, code]));
  const text = codes.map((code) => String.fromCodePoint(code)).join('');
  if (encoding === 'UTF-8') return encodeText(text);
  return Uint8Array.from({ length: 2 * text.length }, (_, i) => text.charCodeAt(i >> 1) >> (i % 2 === 0 ? 8 : 0));
}
