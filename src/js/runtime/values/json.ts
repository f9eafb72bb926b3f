// A form of a tensor that JSON holds without loss.
import type { DType } from '../dtypes.js';
import type { Scalar } from './arrays.js';
import type { NestedArray } from './decode.js';

/** One element in JSON. 64-bit integers, NaN, the infinities and -0 are strings. */
export type JsonScalar = number | boolean | string | { re: number | string; im: number | string };

/** Elements in JSON, nested as the tensor is. */
export type JsonValues = JsonScalar | JsonValues[];

/** What `JSON.stringify` makes of a tensor. {@link fromJSON} reads it back. */
export interface TensorJson {
  /** The dtype's name. */
  dtype: DType;
  /** The size of each axis. */
  shape: number[];
  /** The values. */
  values: JsonValues;
}

/** The floats that JSON has no number for, by their spelling here. */
export const SPELLED_FLOATS: readonly unknown[] = ['NaN', 'Infinity', '-Infinity', '-0'];

function jsonNumber(value: number): number | string {
  if (Object.is(value, -0)) return '-0';
  return Number.isFinite(value) ? value : String(value);
}

function scalarInJson(value: Scalar): JsonScalar {
  if (typeof value === 'object') return { re: jsonNumber(value.re), im: jsonNumber(value.im) };
  if (typeof value === 'bigint') return String(value);
  return typeof value === 'number' ? jsonNumber(value) : value;
}

export function valuesInJson(values: NestedArray): JsonValues {
  return Array.isArray(values) ? values.map(valuesInJson) : scalarInJson(values);
}
