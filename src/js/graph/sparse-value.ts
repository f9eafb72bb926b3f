import { checkOptions } from '../runtime/arguments.js';
import { describe, refuse, tagOf } from '../runtime/errors.js';
import type { TensorLike } from './operand-types.js';

/** A sparse tensor. `indices` has a row for each of `values`, which is its position in a tensor of `denseShape`. */
export interface SparseValue<T = TensorLike> {
  /** One row of indices for each value. */
  indices: T;
  /** The values that are present. */
  values: T;
  /** The shape of the dense tensor. */
  denseShape: T;
}

export const SPARSE_PARTS = ['indices', 'values', 'denseShape'] as const;

export function checkSparseValue(caller: string, value: unknown): SparseValue {
  const sparse = value as SparseValue;
  if (tagOf(value) === 'Object' && SPARSE_PARTS.every((part) => sparse[part] !== undefined)) {
    return checkOptions(caller, sparse, SPARSE_PARTS) as SparseValue;
  }
  return refuse(
    'INVALID_ARGUMENT',
    caller,
    `expected a sparse { indices, values, denseShape }, not ${describe(value)}`,
  );
}
