// Ops that people put on the path of a gradient, or apply to one.

import { compose, invoke } from '../api/calling/invoke.js';
import { floatOperand, operand, reject, requireKind } from '../api/calling/operands.js';
import type { Arg } from '../graph/dispatch/bind.js';
import { bind, type Value } from '../graph/dispatch/bind.js';
import { settingInput } from '../graph/dispatch/integers.js';
import type { Integers, NameOption, Naming, Operand, Result, UnaryFunction } from '../graph/operand-types.js';
import { less, over, square, times, where } from '../lib/algebra.js';
import * as ops from '../lib/ops.js';
import { inDType, widened } from '../lib/scalars.js';
import { addAll } from '../lib/sums.js';

/** The same values, through which no gradient passes. */
export const stopGradient: UnaryFunction = (...args) =>
  invoke('stopGradient', 'x', args, (x: Arg) => ops.stopGradient(x));

/** Options of {@link clipByNorm}. */
export interface ClipByNormOptions extends NameOption {
  /** The axes that each norm is taken over. By default it is one norm of all. */
  axes?: Integers | null;
}

const floats = (value: unknown): Value => requireKind(floatOperand(value), 'float');

/** The root has no finite slope at 0, so it is not taken there. */
function rootOf(energy: Value): Value {
  const isPositive = less(0, energy);
  return where(isPositive, ops.sqrt(where(isPositive, energy, 1)), energy);
}

function clipped(x: Value, norm: Value, clipNorm: unknown): Value {
  const most = inDType(operand(clipNorm, norm.dtype), norm.dtype);
  return inDType(over(times(inDType(x, norm.dtype), most), ops.maximum(norm, most)), x.dtype);
}

/** Scales `t` down, if need be, so that its Euclidean norm is at most `clipNorm`. */
export const clipByNorm: <X extends Operand, N extends Operand>(
  t: X,
  clipNorm: N,
  options?: ClipByNormOptions,
) => Result<X | N> = (...args) =>
  compose('clipByNorm', 't clipNorm; axes', args, (t: unknown, clipNorm: unknown, { axes }: ClipByNormOptions) => {
    const x = floats(t);
    const along = axes === undefined || axes === null ? [] : [settingInput('', 'axes', axes)];
    return clipped(x, rootOf(bind('reduceSum', [square(widened(x)), ...along], { keepDims: true })), clipNorm);
  });

/**
 * Scales tensors by one factor, so that the norm of them all is at most `clipNorm`. Gives them, with each `null` left
 * in its place, and the norm that they had.
 */
export const clipByGlobalNorm: <X extends Operand>(
  tList: readonly (X | null)[],
  clipNorm: Operand,
  options?: Naming,
) => [(Result<X> | null)[], Result<X>] = (...args) => {
  const [tList] = args;
  const [norm, ...results] = compose<Value[]>('clipByGlobalNorm', 'tList clipNorm', args, (_, clipNorm: unknown) => {
    const xs = Array.isArray(tList) ? tList.filter((x) => x !== null).map(floats) : [];
    if (xs.length === 0) reject('tList', 'an array with one or more tensors', tList);
    const dtype = xs.some((x) => x.dtype === 'float64') ? 'float64' : 'float32';
    const whole = rootOf(addAll(xs.map((x) => ops.reduceSum(square(inDType(x, dtype))))));
    return [whole, ...xs.map((x) => clipped(x, whole, clipNorm))];
  });
  return [tList.map((x) => (x === null ? null : results.shift())), norm] as never;
};
