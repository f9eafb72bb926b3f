import { checkOptions } from '../arguments.js';
import { describe, refuse, tagOf } from '../errors.js';
import { SparseNode } from '../graph/node.js';
import { opNamed } from '../runtime/op-table.js';
import { Literal } from '../values/literal.js';
import { apply, readInput } from './apply.js';
import { indicesInput, shapeInput } from './integers.js';
import type { Operand, Result, TensorLike } from './types.js';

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

/** The dense tensor with `defaultValue`, 0 by default, wherever no value is given. Indices may be in any order. */
export function sparseToDense<S extends SparseNode | SparseValue<Operand>, D extends Operand = number>(
  sparse: S,
  defaultValue?: D,
): Result<S['values'] | D> {
  const op = opNamed('sparseToDense');
  const parts = sparse instanceof SparseNode ? sparse : checkSparseValue(op.caller, sparse);
  const declared = sparse instanceof SparseNode ? sparse.shape : null;
  const inputs = [
    readInput(op.caller, parts.values),
    // A zero of no sort takes the dtype of the values, whatever that is.
    defaultValue === undefined ? new Literal(0, []) : defaultValue,
    indicesInput(op.caller, parts.indices),
    shapeInput(op.caller, parts.denseShape),
  ];
  return apply(op, inputs, undefined, declared ? [declared.length, ...declared.map((size) => size ?? -1)] : []);
}
