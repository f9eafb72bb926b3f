import { applyElementwise } from '../dispatch/bind.js';
import { type DTypeLike, resolveType } from '../dtypes.js';
import { opNamed } from '../runtime/op-table.js';
import type { Operand, Result } from './types.js';

/** An op that gives a tensor in another dtype. */
export type CastOp = <X extends Operand>(x: X, dtype: DTypeLike) => Result<X>;

function castOp(name: string): CastOp {
  const op = opNamed(name);
  return (x, dtype) => applyElementwise(op, x, x, resolveType(name, dtype));
}

/**
 * Converts between any two numeric dtypes. Integers wrap to integers. Floats truncate and saturate to integers, with
 * NaN as 0. Everything rounds to the nearest float, with ties to even.
 */
export const cast: CastOp = castOp('cast');
/** As {@link cast}, but values outside the target's range become its least or greatest finite value. */
export const saturateCast: CastOp = castOp('saturateCast');
/** The same bytes as another dtype, with no copy. A narrower dtype adds a last axis, and a wider one consumes it. */
export const bitcast: CastOp = castOp('bitcast');
