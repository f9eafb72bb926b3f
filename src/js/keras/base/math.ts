// The arithmetic that layers, losses and constraints share.
import type { Value } from '../../graph/dispatch/bind.js';
import { currentObserver } from '../../graph/dispatch/context.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { asInput, productOf, rankOf, reshaped, sizeOf, sizesOf } from './shapes.js';

/** What Keras adds to a divisor, and keeps a probability away from 0 and 1 by. */
export const EPSILON = 1e-7;

export const meanOver = (x: Value, axes: readonly number[]): Value =>
  ops.reduceMean(x, asInput(axes), { keepDims: true });

/** Scales the vectors along some axes to the length 1, unless they are shorter than `least`. */
export function toUnitLength(x: Value, axes: readonly number[], least = EPSILON): Value {
  const squares = ops.reduceSum(ops.square(x), axes, { keepDims: true });
  return ops.multiply(x, ops.rsqrt(ops.maximum(squares, least ** 2)));
}

/** The product of a matrix with the last axis of `x`. */
export function project(x: Value, kernel: Value): Value {
  // As one matrix, the rows of all items make the kernel's gradient in a single product.
  if (rankOf(x) === 2 || (rankOf(x) > 2 && currentObserver() === undefined)) return ops.matmul(x, kernel);
  const sizes = sizesOf(x);
  const rows = reshaped(x, [productOf(sizes.slice(0, -1)), ...sizes.slice(-1)]);
  return reshaped(ops.matmul(rows, kernel), [...sizes.slice(0, -1), sizeOf(kernel, 1)]);
}

/** A mask with axes added at its end, so that it broadcasts against `x`. */
export function alignedMask(mask: Value, x: Value): Value {
  let aligned = inDType(mask, 'bool');
  while (rankOf(aligned) < rankOf(x)) aligned = ops.expandDims(aligned, -1);
  return aligned;
}

/** The mean and the variance. */
export function momentsOver(x: Value, axes: readonly number[]): [Value, Value] {
  const mean = meanOver(x, axes);
  return [mean, meanOver(ops.squaredDifference(x, mean), axes)];
}
