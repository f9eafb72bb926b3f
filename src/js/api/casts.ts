import { applyElementwise } from '../graph/dispatch/bind.js';
import type { Asked, Naming, Operand, Result } from '../graph/operand-types.js';
import type { OpName } from '../runtime/core/op-table.js';
import { opNamed } from '../runtime/core/op-table.js';
import { type DTypeLike, resolveType } from '../runtime/dtypes.js';
import { Tensor } from '../runtime/tensor.js';
import { invoke } from './calling/invoke.js';

/** An op that gives a tensor in another dtype. */
export type CastOp = <X extends Operand, D extends DTypeLike = DTypeLike>(
  x: X,
  dtype: D,
  options?: Naming,
) => Result<X, Asked<D>>;

const convert = (op: OpName, x: unknown, dtype: unknown): unknown =>
  applyElementwise(opNamed(op), x, x, resolveType(op, dtype));

function general<Results>(op: OpName, args: readonly unknown[]): Results {
  return invoke(op, 'x dtype', args, () => convert(op, args[0], args[1]));
}

function castWith<Results>(op: OpName, args: readonly unknown[]): Results {
  const isEveryday = args.length === 2 && args[0] instanceof Tensor && typeof args[1] === 'string';
  return isEveryday ? (convert(op, args[0], args[1]) as Results) : general(op, args);
}

/**
 * Converts between any two numeric dtypes. Integers wrap to integers. Floats truncate and saturate to integers, with
 * NaN as 0. Everything rounds to the nearest float, with ties to even.
 * @example
 * ```js
 * tf.cast([1.9, 300], 'int8').toArray(); // => [1, 127]
 * ```
 */
export const cast: CastOp = (...args) => castWith('cast', args);
/** As {@link cast}, but values outside the target's range become its least or greatest finite value. */
export const saturateCast: CastOp = (...args) => castWith('saturateCast', args);
/** The same bytes as another dtype, with no copy. A narrower dtype adds a last axis, and a wider one consumes it. */
export const bitcast: CastOp = (...args) => castWith('bitcast', args);
