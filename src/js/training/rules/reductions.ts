// The rules of ops that work along axes.

import type { AttributesOf } from '../../graph/dispatch/attributes.js';
import { bind, type Value } from '../../graph/dispatch/bind.js';
import { knownNumbers } from '../../graph/dispatch/known.js';
import { both, conjugate, equal, minus, over, overOrZero, times, where } from '../../lib/algebra.js';
import * as ops from '../../lib/ops.js';
import { countUpTo, inDType, widened } from '../../lib/scalars.js';
import { sizeOf } from '../../runtime/core/stored.js';
import type { Call, Rule, Rules } from './rule.js';
import { asIndices, flattened, integers, knownShape, placesOf, shapedLike, shapeOf } from './shapes.js';

/** For each axis of `x`, whether it is among `axes`. */
function reducedMask(x: Value, axes: Value): Value {
  const rank = ops.rank(x);
  const named = ops.floorMod(flattened(asIndices(axes)), ops.maximum(rank, 1));
  return ops.reduceAny(equal(ops.expandDims(countUpTo(rank), integers(1)), named), integers(1));
}

/** Gives something shaped as the result its reduced axes back, so that it broadcasts against the input. */
function withAxes(reduced: Value, { inputs: [x, axes], attributes }: Call): Value {
  if (attributes.keepDims || axes === undefined) return reduced;
  const rank = x.shape?.length;
  const known = rank === undefined ? undefined : knownNumbers(axes);
  if (rank === undefined || known === undefined) {
    return ops.reshape(reduced, where(reducedMask(x, axes), 1, ops.shape(x)));
  }
  const rising = [...new Set(known.map((axis) => (axis + rank) % rank))].sort((a, b) => a - b);
  return rising.reduce((value, axis) => ops.expandDims(value, integers(axis)), reduced);
}

const spread = (g: Value, call: Call): Value => ops.broadcastTo(withAxes(g, call), shapeOf(call.inputs[0]));

const mean: Rule = (g, call) => [
  () => {
    const [x, y] = [call.inputs[0], call.outputs[0]];
    const [from, to] = [knownShape(x), knownShape(y)];
    // A count may be too large for 16 bits.
    const wide = widened(g);
    const count =
      from && to
        ? sizeOf(from) / Math.max(sizeOf(to), 1)
        : inDType(ops.floorDiv(ops.size(x), ops.maximum(ops.size(y), 1)), wide.dtype);
    return spread(inDType(over(wide, count), g.dtype), call);
  },
];

/** Equal extremes share the gradient. */
const extreme: Rule = (g, call) => [
  () => {
    const [x, ...axes] = call.inputs;
    const wide = widened(withAxes(g, call));
    const chosen = inDType(equal(x, withAxes(call.outputs[0], call)), wide.dtype);
    const share = over(chosen, bind('reduceSum', [chosen, ...axes], { keepDims: true }));
    return inDType(times(share, wide), g.dtype);
  },
];

/** For each element, the product of the others along the last axis. It does not divide, so zeros do no harm. */
function productOfOthers(x: Value): Value {
  const [before, after] = [false, true].map((reverse) => ops.cumprod(x, integers(-1), { exclusive: true, reverse }));
  return conjugate(times(before, after));
}

const product: Rule = (g, call) => [
  () => {
    const [x, axes] = call.inputs;
    if (axes === undefined) return times(g, shapedLike(productOfOthers(flattened(x)), x));
    const isReduced = reducedMask(x, axes);
    const groups = [placesOf(ops.logicalNot(isReduced)), placesOf(isReduced)];
    const order = ops.concat(groups, integers(0));
    const sizes = groups.map((group) => ops.reduceProd(ops.gather(shapeOf(x), group, integers(0))));
    const moved = ops.transpose(x, order);
    const others = shapedLike(productOfOthers(ops.reshape(moved, sizes)), moved);
    return times(withAxes(g, call), shapedLike(ops.transpose(others, ops.invertPermutation(order)), x));
  },
];

const runningProduct: Rule<AttributesOf<'cumprod'>> = (g, { inputs: [x, axis], outputs: [y], attributes }) => [
  () => {
    const { exclusive, reverse } = attributes;
    const later = (products: Value): Value =>
      ops.cumsum(times(g, conjugate(products)), axis, { exclusive, reverse: !reverse });
    // Dividing fails at a zero. Only the first has a gradient, which is what it would be if that zero were 1.
    const isZero = equal(x, 0);
    const isFirstZero = both(isZero, equal(ops.cumsum(inDType(isZero, 'int32'), axis, { reverse }), 1));
    const withoutIt = ops.cumprod(where(isFirstZero, 1, x), axis, attributes);
    return where(isFirstZero, later(withoutIt), overOrZero(later(y), conjugate(x)));
  },
];

export const reductionRules = (): Rules => ({
  reduceSum: (g, call) => [() => spread(g, call)],
  reduceMean: mean,
  reduceMax: extreme,
  reduceMin: extreme,
  reduceProd: product,
  cumsum: (g, { inputs: [, axis], attributes: { exclusive, reverse } }) => [
    () => ops.cumsum(g, axis, { exclusive, reverse: !reverse }),
  ],
  cumprod: runningProduct,
  softmax: (g, { inputs: [, axis], outputs: [y] }) => [
    () => times(minus(g, ops.reduceSum(times(g, y), axis, { keepDims: true })), y),
  ],
});
