import { checkFlag, checkOptions } from '../arguments.js';
import { type DTypeLike, optionalType } from '../dtypes.js';
import { opNamed } from '../runtime/op-table.js';
import { apply } from './apply.js';
import { knownAxis, knownIntegers } from './integers.js';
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
    const keeps = Number(checkFlag(name, 'keepDims', keepDims));
    const all = axis === undefined || axis === null;
    return apply(op, [x], undefined, all ? [keeps, 1] : [keeps, 0, ...knownIntegers(name, 'axis', axis)]);
  };
}

function argExtreme(name: string): ArgExtremeOp {
  const op = opNamed(name);
  return (x, axis, outputType) => apply(op, [x], optionalType(name, outputType), [knownAxis(name, axis ?? 0)]);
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
  const { exclusive, reverse } = checkOptions('cumsum', options, ['exclusive', 'reverse']);
  const flags = [checkFlag('cumsum', 'exclusive', exclusive), checkFlag('cumsum', 'reverse', reverse)];
  return apply(opNamed('cumsum'), [x], undefined, [knownAxis('cumsum', axis), ...flags.map(Number)]);
}

/** `exp(x)` over its sum along an axis, which is the last by default. Large values do not overflow. */
export function softmax<X extends Operand>(x: X, axis?: number | null): Result<X> {
  return apply(opNamed('softmax'), [x], undefined, [knownAxis('softmax', axis ?? -1)]);
}
