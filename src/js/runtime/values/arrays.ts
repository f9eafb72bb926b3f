// Which typed array goes with which dtype.

import { bytesOf } from '../core/cells.js';
import type { Stored } from '../core/stored.js';
import { type DType, type TypeRecord, typeNamed } from '../dtypes.js';

/** Any typed array of numbers or BigInts. */
export type TypedArray =
  | Int8Array
  | Uint8Array
  | Uint8ClampedArray
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** A complex value. */
export interface Complex {
  /** The real part. */
  re: number;
  /** The imaginary part. */
  im: number;
}

/** One element of a tensor. */
export type Scalar = number | bigint | boolean | string | Complex;

/** A typed array, as code that serves every element type sees it. */
export interface Elements extends ArrayLike<number | bigint> {
  [index: number]: number | bigint;
  set(source: ArrayLike<unknown>, offset?: number): void;
  slice(): TypedArray;
}

type ArrayClass = (new (
  buffer: ArrayBufferLike,
  offset: number,
  length: number,
) => unknown) & {
  BYTES_PER_ELEMENT: number;
};

const BY_KIND_AND_BYTES: Record<string, Record<number, ArrayClass | undefined>> = {
  bool: { 1: Uint8Array },
  int: { 1: Int8Array, 2: Int16Array, 4: Int32Array, 8: BigInt64Array },
  uint: { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: BigUint64Array },
  float: { 4: Float32Array, 8: Float64Array },
  complex: { 8: Float32Array, 16: Float64Array },
};

const DTYPE_OF_TAG: Record<string, DType | undefined> = {
  Int8Array: 'int8',
  Uint8Array: 'uint8',
  Uint8ClampedArray: 'uint8',
  Int16Array: 'int16',
  Uint16Array: 'uint16',
  Int32Array: 'int32',
  Uint32Array: 'uint32',
  BigInt64Array: 'int64',
  BigUint64Array: 'uint64',
  Float16Array: 'float16',
  Float32Array: 'float32',
  Float64Array: 'float64',
};

/** The dtype of a typed array from any realm, or undefined for anything else. */
export function typeOfArray(value: unknown): TypeRecord | undefined {
  const name = ArrayBuffer.isView(value) ? DTYPE_OF_TAG[(value as TypedArray)[Symbol.toStringTag]] : undefined;
  return name && typeNamed(name);
}

/** Whether it is an array or a typed array. */
export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || typeOfArray(value) !== undefined;
}

/** The dtype itself if a typed array can hold its values as they are stored, or else the one that it widens to. */
export function carrierOf(type: TypeRecord): TypeRecord {
  if (type.info.kind === 'float' && type.info.bits < 32) return typeNamed('float32');
  return type.name === 'int4' ? typeNamed('int8') : type;
}

/** The storage of a carrier dtype. The view lasts until the next call into the core. */
export function elementsOf({ cell, type }: Stored): Elements {
  return arrayOver(bytesOf(cell), type) as Elements;
}

/** Storage as a typed array of a carrier dtype. */
export function arrayOver({ buffer, byteOffset, length }: Uint8Array, { info }: TypeRecord): TypedArray {
  const Class = BY_KIND_AND_BYTES[info.kind][info.bytes] as ArrayClass;
  return new Class(buffer, byteOffset, length / Class.BYTES_PER_ELEMENT) as TypedArray;
}
