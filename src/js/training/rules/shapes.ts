// Shapes and axes for rules: plain numbers where they are known, and computed where they are not.

import type { Arg, Value } from '../../graph/dispatch/bind.js';
import { settingInput } from '../../graph/dispatch/integers.js';
import type { PartialShape } from '../../graph/node.js';
import { minus } from '../../lib/algebra.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';

/** Plain integers as an op's input. */
export const integers = (values: number | readonly number[]): Arg => settingInput('gradient', 'a size', values);

export function knownShape({ shape }: { shape: PartialShape }): readonly number[] | undefined {
  return shape === null || shape.includes(null) ? undefined : (shape as readonly number[]);
}

/** The shape as an op's input. */
export function shapeOf(x: Value): Arg {
  const known = knownShape(x);
  return known ? integers(known) : ops.shape(x);
}

export const flattened = (x: Value): Value => ops.reshape(x, integers([-1]));
export const asIndices = (x: Value): Value => inDType(x, 'int32');
export const shapedLike = (values: Value, x: Value): Value => ops.reshape(values, shapeOf(x));

/** The positions at which a vector of bools is true. */
export const placesOf = (mask: Value): Value => asIndices(flattened(ops.nonZero(mask)));

/** The axes of `g` along which `own` was repeated, if the static shapes tell. `others` were broadcast with it. */
function repeatedAxes(g: PartialShape, own: PartialShape, others: readonly PartialShape[] | undefined) {
  if (g === null || own === null) return undefined;
  const axes: number[] = [];
  for (let axis = 0; axis < g.length; axis++) {
    const sizeIn = (shape: PartialShape): number | null | undefined =>
      shape === null ? null : shape[axis + shape.length - g.length];
    const size = sizeIn(own);
    if (size === undefined || (size === 1 && g[axis] !== 1)) axes.push(axis);
    else if (size === null && !others?.every((shape) => sizeIn(shape) === undefined || sizeIn(shape) === 1)) return;
  }
  return axes;
}

/** Sums `g` back to the shape of `x`, which was broadcast. Knowing the shapes beside it can save work in a run. */
export function unbroadcast(g: Value, x: Value, others?: readonly PartialShape[]): Value {
  if (x.shape?.length === 0 && g.shape?.length !== 0) return ops.reduceSum(g);
  const axes = repeatedAxes(g.shape, x.shape, others);
  if (axes?.length === 0) return g;
  if (axes !== undefined) {
    const sum = ops.reduceSum(g, integers(axes));
    return sum.shape?.length === x.shape?.length ? sum : shapedLike(sum, x);
  }
  const missing = flattened(minus(ops.rank(g), ops.rank(x)));
  const sizes = ops.concat([ops.ones(missing, { dtype: 'int32' }), shapeOf(x)], integers(0));
  return shapedLike(ops.reduceSum(g, placesOf(ops.notEqual(sizes, ops.shape(g)))), x);
}
