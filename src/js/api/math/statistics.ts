// Reductions that are made of several others.

import type { Value } from '../../graph/dispatch/bind.js';
import type {
  Alike,
  Asked,
  DTypeOptions,
  Integers,
  NameOption,
  Naming,
  Operand,
  Result,
} from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { inDType, widened } from '../../lib/scalars.js';
import { addAll } from '../../lib/sums.js';
import type { DTypeLike } from '../../runtime/dtypes.js';
import { refuse } from '../../runtime/errors.js';
import { reduceWith } from '../calling/axes.js';
import { compose } from '../calling/invoke.js';
import {
  axisWithin,
  dtypeOr,
  floatOperand,
  integers,
  listOf,
  operand,
  operandsAlike,
  rankOf,
  reject,
  requireKind,
} from '../calling/operands.js';
import type { ReduceOp, ReduceOptions } from '../reductions.js';

const inexact = (x: unknown): Value => requireKind(floatOperand(x), 'float', 'complex');

/** `|x|²`, which is real. */
function power(x: Value): Value {
  return x.type.info.kind === 'complex' ? ops.real(ops.multiply(x, ops.conj(x))) : ops.square(x);
}

/** Drops the axes that a reduction with `keepdims` left, unless they are wanted. */
function finish(kept: Value, axis: unknown, keepdims: unknown): Value {
  return reduceWith('reduceSum', kept, axis, keepdims);
}

function varianceAbout(x: Value, mean: Value, axis: unknown, keepdims: unknown): Value {
  return reduceWith('reduceMean', power(ops.subtract(x, mean)), axis, keepdims);
}

/** Computes a real statistic in at least float32, and rounds it once. */
function statistic<Results>(
  caller: string,
  args: readonly unknown[],
  of: (x: Value, options: ReduceOptions) => Value,
): Results {
  return compose(caller, 'x; axis keepdims', args, (given: unknown, options: ReduceOptions) => {
    const x = inexact(given);
    const result = of(widened(x), options);
    return x.type.info.kind === 'complex' ? result : inDType(result, x.dtype);
  });
}

function variance(x: Value, { axis, keepdims }: ReduceOptions): Value {
  return varianceAbout(x, reduceWith('reduceMean', x, axis, true), axis, keepdims);
}

/** The mean of the squared distances from the mean. */
export const reduceVariance: ReduceOp = (...args) => statistic('reduceVariance', args, variance);

/** The square root of {@link reduceVariance}. */
export const reduceStd: ReduceOp = (...args) =>
  statistic('reduceStd', args, (x, options) => ops.sqrt(variance(x, options)));

/** `log(reduceSum(exp(x)))`, without overflow or underflow. */
export const reduceLogsumexp: ReduceOp = (...args) =>
  statistic('reduceLogsumexp', args, (x, { axis, keepdims }) => {
    const greatest = reduceWith('reduceMax', x, axis, true);
    const shift = ops.stopGradient(ops.where(ops.isFinite(greatest), greatest, 0));
    const total = reduceWith('reduceSum', ops.exp(ops.subtract(x, shift)), axis, keepdims);
    return ops.add(ops.log(total), finish(shift, axis, keepdims));
  });

/** Options of `nn.moments`. */
export interface MomentsOptions extends NameOption {
  /** Keeps the axes, with size 1. */
  keepdims?: boolean;
}

/** The mean and the variance along the given axes. */
export const moments: <X extends Operand>(
  x: X,
  axes: Integers,
  options?: MomentsOptions,
) => [mean: Alike<X>, variance: Alike<X>] = (...args) =>
  compose('nn.moments', 'x axes; ; keepdims', args, (given: unknown, axes: unknown, { keepdims }: MomentsOptions) => {
    const x = inexact(given);
    const [wide, axis] = [widened(x), axes ?? undefined];
    const mean = reduceWith('reduceMean', wide, axis, true);
    const spread = varianceAbout(wide, ops.stopGradient(mean), axis, keepdims);
    return [finish(mean, axis, keepdims), spread].map((moment) => inDType(moment, x.dtype));
  });

/** How many elements are not zero, false or the empty string. It is int64 by default. */
export const countNonzero: <X extends Operand, D extends DTypeLike = never>(
  x: X,
  axis?: Integers | null | (ReduceOptions & DTypeOptions<D>),
  options?: ReduceOptions & DTypeOptions<D>,
) => Result<X, Asked<D, 'int64'>> = (...args) =>
  compose('countNonzero', 'x; axis keepdims dtype', args, (given: unknown, options: ReduceOptions & DTypeOptions) => {
    const x = operand(given);
    const counted =
      x.dtype === 'string'
        ? ops.notEqual(x, '')
        : x.type.info.kind === 'complex'
          ? ops.notEqual(x, 0)
          : inDType(x, 'bool');
    const count = reduceWith('reduceSum', inDType(counted, 'int32'), options.axis, options.keepdims);
    return inDType(count, dtypeOr(options.dtype, 'int64'));
  });

/** The sum of tensors of one shape. */
export const addN: <const Xs extends readonly Operand[]>(tensors: Xs, options?: Naming) => Alike<Xs[number]> = (
  ...args
) => compose('addN', 'tensors', args, (tensors: unknown) => addAll(operandsAlike(listOf('tensors', tensors))));

/** Options of {@link l2Normalize}. */
export interface NormalizeOptions extends NameOption {
  /** The axes that make a vector, which are all by default. */
  axis?: Integers | null;
  /** The least that the sum of squares is taken to be, 1e-12 by default. */
  epsilon?: number;
}

/** Divides vectors by their Euclidean length. */
export const l2Normalize: <X extends Operand>(
  x: X,
  axis?: Integers | null | NormalizeOptions,
  options?: NormalizeOptions,
) => Alike<X> = (...args) =>
  compose('l2Normalize', 'x; axis epsilon;', args, (given: unknown, { axis, epsilon = 1e-12 }: NormalizeOptions) => {
    const x = inexact(given);
    const wide = widened(x);
    const scale = ops.rsqrt(ops.maximum(reduceWith('reduceSum', power(wide), axis, true), epsilon));
    return inDType(ops.multiply(wide, inDType(scale, wide.dtype)), x.dtype);
  });

/** Options of {@link norm}. */
export interface NormOptions extends NameOption {
  /** `'euclidean'` by default; or any positive number, or Infinity. For matrices it is 1, Infinity, `'fro'` or the default. */
  ord?: number | 'euclidean' | 'fro';
  /** One axis for the norms of vectors, or two for those of matrices. By default the whole tensor is one vector. */
  axis?: number | readonly number[] | null;
  /** Keeps those axes, with size 1. */
  keepdims?: boolean;
}

function normOf(x: Value, { ord = 'euclidean', axis, keepdims }: NormOptions): Value {
  const axes = axis === undefined ? undefined : integers('axis', axis);
  if (axes && axes.length !== 1 && axes.length !== 2) reject('axis', 'one axis or two', axis);
  const ofMatrices = axes?.length === 2;
  if (ord === 'euclidean' || ord === (ofMatrices ? 'fro' : 2))
    return ops.sqrt(reduceWith('reduceSum', power(x), axes, keepdims));
  const sizes = ops.abs(x);
  if (ofMatrices) {
    if (ord === 2)
      refuse('UNSUPPORTED_OP', '', "a matrix's 2-norm needs its singular values; use 'fro', 1 or Infinity");
    if (ord !== 1 && ord !== Infinity) reject('ord', "'fro', 'euclidean', 1 or Infinity for matrices", ord);
    const summed = axisWithin('axis', axes[ord === 1 ? 0 : 1], rankOf('x', x));
    return reduceWith('reduceMax', reduceWith('reduceSum', sizes, summed, true), axes, keepdims);
  }
  if (typeof ord !== 'number' || !(ord > 0)) reject('ord', "'euclidean' or a positive number for vectors", ord);
  if (ord === 1 || ord === Infinity) return reduceWith(ord === 1 ? 'reduceSum' : 'reduceMax', sizes, axes, keepdims);
  return ops.pow(reduceWith('reduceSum', ops.pow(sizes, ord), axes, keepdims), 1 / ord);
}

/** The norms of vectors or matrices, Euclidean by default. */
export const norm: <X extends Operand>(x: X, options?: NormOptions) => Alike<X> = (...args) =>
  compose('norm', 'x; ord axis keepdims', args, (given: unknown, options: NormOptions) => {
    const x = inexact(given);
    return inDType(normOf(widened(x), options), x.dtype);
  });
