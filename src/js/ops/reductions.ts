import { checkOptions } from '../arguments.js';
import { apply } from '../dispatch/bind.js';
import { axisInput, settingInput } from '../dispatch/integers.js';
import { type DTypeLike, optionalType } from '../dtypes.js';
import { opNamed } from '../runtime/op-table.js';
import type { Operand, Result } from './types.js';

/** Combines elements along the given axes, or along all. With `keepDims` those stay, with size 1. */
export type ReduceOp = <X extends Operand>(
  x: X,
  axis?: number | readonly number[] | null,
  keepDims?: boolean,
) => Result<X>;

/** The index of the first extreme along an axis, which is 0 by default. It is int64 unless `outputType` says otherwise. */
export type ArgExtremeOp = <X extends Operand>(x: X, axis?: number | null, outputType?: DTypeLike) => Result<X>;

/** Options of {@link cumsum}. */
export interface CumsumOptions {
  /** Leaves each element out of its own sum. */
  exclusive?: boolean;
  /** Sums from the end. */
  reverse?: boolean;
}

function reduction(name: string): ReduceOp {
  const op = opNamed(name);
  return (x, axis, keepDims) => {
    const all = axis === undefined || axis === null;
    return apply(
      op,
      all ? [x] : [x, settingInput(name, 'axis', axis)],
      keepDims === undefined ? undefined : { keepDims },
    );
  };
}

function argExtreme(name: string): ArgExtremeOp {
  const op = opNamed(name);
  return (x, axis, outputType) => apply(op, [x, axisInput(name, axis ?? 0)], { dtype: optionalType(name, outputType) });
}

/** The sum. Floats are summed pairwise, in at least float32, and integers wrap. */
export const reduceSum: ReduceOp = reduction('reduceSum');
/** The mean. Integers are summed in 64 bits, and the quotient is truncated. */
export const reduceMean: ReduceOp = reduction('reduceMean');
/** The greatest element, or NaN if there is one. */
export const reduceMax: ReduceOp = reduction('reduceMax');
/** The least element, or NaN if there is one. */
export const reduceMin: ReduceOp = reduction('reduceMin');
/** Whether any bool is true. */
export const reduceAny: ReduceOp = reduction('reduceAny');
/** Whether every bool is true. */
export const reduceAll: ReduceOp = reduction('reduceAll');
/** The index of the greatest element along an axis. */
export const argMax: ArgExtremeOp = argExtreme('argMax');
/** The index of the least element along an axis. */
export const argMin: ArgExtremeOp = argExtreme('argMin');

/** The running sum along an axis, which is 0 by default. */
export function cumsum<X extends Operand>(x: X, axis = 0, options?: CumsumOptions): Result<X> {
  return apply(
    opNamed('cumsum'),
    [x, axisInput('cumsum', axis)],
    checkOptions('cumsum', options, ['exclusive', 'reverse']),
  );
}

/** `exp(x)` over its sum along an axis, which is the last by default. Large values do not overflow. */
export function softmax<X extends Operand>(x: X, axis?: number | null): Result<X> {
  return apply(opNamed('softmax'), [x, axisInput('softmax', axis ?? -1)]);
}
