import { checkBytes } from '../runtime/arguments.js';
import type { Fail } from './failure.js';

/** A file that is read by position, so that one parser serves bytes in memory and files on disk. */
export interface ByteSource {
  readonly size: number;
  /** Gives fewer than `length` bytes only at the end of the file. */
  read(start: number, length: number): Uint8Array;
}

export function memorySource(bytes: Uint8Array): ByteSource {
  return { size: bytes.length, read: (start, length) => bytes.subarray(start, start + length) };
}

/** The `bytes` argument of a reader. */
export function argumentSource(caller: string, bytes: unknown): ByteSource {
  return memorySource(checkBytes(caller, bytes));
}

/** A header of the `length` that the file claims for it, once that is known to fit the file and the `limit`. */
export function readHeaderBytes(
  source: ByteSource,
  start: number,
  length: number,
  limit: number,
  fail: Fail,
): Uint8Array {
  const end = start + length;
  if (end > source.size) fail(`the file is truncated: its header needs ${end} bytes, but it has ${source.size}`);
  if (length > limit) fail(`the header has ${length} bytes; the limit is ${limit}`, 'LIMIT_EXCEEDED');
  return source.read(start, length);
}

/** A little-endian unsigned integer. Past 2^53 it is inexact, and far larger than any file. */
export function readUnsigned(bytes: Uint8Array, at: number, width: number): number {
  let value = 0;
  for (let i = width - 1; i >= 0; i--) value = value * 256 + bytes[at + i];
  return value;
}

/** A field of a binary record: its width in bytes and its value. */
export type Field = readonly [width: number, value: number];

/** Little-endian unsigned integers, back to back. */
export function unsignedFields(...fields: Field[]): Uint8Array {
  return Uint8Array.from(
    fields.flatMap(([width, value]) => Array.from({ length: width }, (_, i) => Math.floor(value / 256 ** i) % 256)),
  );
}

export function allocate(length: number, fail: Fail): Uint8Array<ArrayBuffer> {
  try {
    return new Uint8Array(length);
  } catch {
    return fail(`cannot allocate one buffer of ${length} bytes`, 'OUT_OF_MEMORY');
  }
}

export function concatenate(parts: readonly Uint8Array[], fail: Fail): Uint8Array<ArrayBuffer> {
  const whole = allocate(
    parts.reduce((sum, part) => sum + part.length, 0),
    fail,
  );
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** A copy with every `width` bytes reversed. */
export function swapBytes(bytes: Uint8Array, width: number): Uint8Array {
  const swapped = new Uint8Array(bytes.length);
  const last = width - 1;
  for (let i = 0; i < bytes.length; i++) swapped[i] = bytes[i ^ last];
  return swapped;
}

/** Two 4-bit values to a byte, the first in the low nibble, as ONNX and PyTorch pack them. */
export function packNibbles(values: Uint8Array): Uint8Array {
  const packed = new Uint8Array(Math.ceil(values.length / 2));
  const pairs = values.length >>> 1;
  for (let i = 0; i < pairs; i++) packed[i] = (values[2 * i] & 15) | (values[2 * i + 1] << 4);
  if (pairs < packed.length) packed[pairs] = values[2 * pairs] & 15;
  return packed;
}

export function unpackNibbles(packed: Uint8Array, fail: Fail): Uint8Array {
  const values = allocate(2 * packed.length, fail);
  for (let i = 0; i < packed.length; i++) {
    values[2 * i] = packed[i] & 15;
    values[2 * i + 1] = packed[i] >> 4;
  }
  return values;
}
