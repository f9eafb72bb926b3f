// Strings that carry bytes: in base64, or as raw numbers.

import type { Value } from '../../graph/dispatch/bind.js';
import { type DType, typeNamed } from '../../runtime/dtypes.js';
import { refuse } from '../../runtime/errors.js';
import { decodeText, encodeText } from '../../runtime/text.js';
import { expectDType, type HostArray, hostOp, type Integers, rejectValue, type Strings } from '../host-op.js';
import { asLatin1, checkByteCount, quoteBytes } from './bytes.js';

const text = (x: Value): Value => expectDType('the input', x, 'string');

function fromBase64(bytes: Uint8Array): Uint8Array {
  const encoded = decodeText(bytes);
  const digits = encoded.length % 4 === 0 ? encoded.replace(/==?$/, '') : encoded;
  if (/[^\w-]/.test(digits) || digits.length % 4 === 1) {
    rejectValue(`${quoteBytes(bytes)} is not web-safe base64, which has - and _ in place of + and /`);
  }
  const binary = atob(digits.replaceAll('-', '+').replaceAll('_', '/'));
  return new Uint8Array(binary.length).map((_, i) => binary.charCodeAt(i));
}

function toBase64(bytes: Uint8Array, pads: boolean): Uint8Array {
  const encoded = btoa(asLatin1(bytes)).replaceAll('+', '-').replaceAll('/', '_');
  return encodeText(pads ? encoded : encoded.replaceAll('=', ''));
}

const decodeOp = /* @__PURE__ */ hostOp('decodeBase64', ([{ shape, data }]: Strings[]) => [
  { shape, data: data.map(fromBase64) },
]);
const encodeOp = /* @__PURE__ */ hostOp('encodeBase64', ([{ shape, data }]: Strings[], pads: boolean) => [
  { shape, data: data.map((bytes) => toBase64(bytes, pads)) },
]);

export const decodeBase64 = (x: Value): Value => decodeOp([text(x)], [['string', x.shape]])[0];
export const encodeBase64 = (x: Value, pads: boolean): Value => encodeOp([text(x)], [['string', x.shape]], pads)[0];

function readRaw(
  [{ shape, data }, fixed]: [Strings, Integers],
  [dtype, isLittleEndian]: [DType, boolean],
): HostArray[] {
  const { bytes: width, kind } = typeNamed(dtype).info;
  const length = fixed ? Number(fixed.data[0]) : (data[0]?.length ?? 0);
  if (!fixed && data.some((bytes) => bytes.length !== length)) rejectValue('the strings must have one length');
  if (!(length >= (fixed ? 1 : 0)) || length % width !== 0)
    rejectValue(`${length} bytes are not a whole number of ${dtype}`);
  const raw = new Uint8Array(checkByteCount(length * data.length));
  for (const [i, bytes] of data.entries()) raw.set(bytes.subarray(0, length), i * length);
  const last = (kind === 'complex' ? width / 2 : width) - 1;
  const ordered = isLittleEndian ? raw : raw.map((_, i) => raw[i ^ last]);
  return [
    { shape: [...shape, length / width], data: kind === 'bool' ? ordered.map((byte) => Number(byte > 0)) : ordered },
  ];
}

const rawOp = /* @__PURE__ */ hostOp('decodeRaw', readRaw);

/** Adds an axis for the numbers in each string. Given a length in bytes, each is cut or padded with zeros to that. */
export function decodeRaw(x: Value, dtype: DType, isLittleEndian: boolean, fixedLength?: Value): Value {
  if (!/^(bool|u?int(8|16|32|64)|b?float(16|32|64)|complex\d+)$/.test(dtype))
    refuse('INVALID_DTYPE', '', `it cannot give ${dtype}`);
  const inputs = fixedLength ? [text(x), expectDType('the length', fixedLength, 'int32', 'int64')] : [text(x)];
  return rawOp(inputs, [[dtype, x.shape && [...x.shape, null]]], [dtype, isLittleEndian])[0];
}
