// The rules of ops that pick or combine elements by index.

import type { Value } from '../../graph/dispatch/bind.js';
import { knownNumbers } from '../../graph/dispatch/known.js';
import { conjugate, equal, over, times, where, zerosLike } from '../../lib/algebra.js';
import * as ops from '../../lib/ops.js';
import { inDType, sizeAlong } from '../../lib/scalars.js';
import { byPositions, positionsOf, sumInto } from './movement.js';
import type { Rule, Rules } from './rule.js';
import { integers, shapedLike } from './shapes.js';

const gather: Rule = (g, call) => {
  const [x, indices, axis] = call.inputs;
  // Whole rows, as of an embedding, are added a row at a time.
  if (call.attributes.batchDims || knownNumbers(axis)?.[0] !== 0) return byPositions(g, call);
  return [() => shapedLike(ops.unsortedSegmentSum(g, indices, x.shape?.[0] ?? sizeAlong(x, 0)), x)];
};

/** For each row of the data, that of its segment, or zeros if it was dropped. */
function fromSegments(segments: Value, ids: Value): Value {
  const blank = ops.zerosLike(ops.reduceSum(segments, integers(0), { keepDims: true }));
  const rows = ops.maximum(ops.add(inDType(ids, 'int64'), 1), 0);
  return ops.gather(ops.concat([blank, segments], integers(0)), rows, integers(0));
}

/** For each element of the data, the sum of `values` over its segment. */
function segmentTotals(values: Value, ids: Value, segments: Value): Value {
  return fromSegments(ops.unsortedSegmentSum(values, ids, sizeAlong(segments, 0)), ids);
}

const atLeastOne = (counts: Value, like: Value): Value => inDType(ops.maximum(counts, 1), like.dtype);
const segmentSum: Rule = (g, { inputs: [, ids] }) => [() => fromSegments(g, ids)];

/** Equal extremes share the gradient. */
const segmentExtreme: Rule = (g, { inputs: [x, ids], outputs: [y] }) => [
  () => {
    const chosen = equal(x, fromSegments(y, ids));
    const counts = segmentTotals(inDType(chosen, 'int32'), ids, y);
    return where(chosen, over(fromSegments(g, ids), atLeastOne(counts, g)), 0);
  },
];

const segmentProduct: Rule = (g, { inputs: [x, ids, count], outputs: [y] }) => [
  () => {
    const isZero = equal(x, 0);
    const nonzero = where(isZero, 1, x);
    const ofTheRest = fromSegments(ops.unsortedSegmentProd(nonzero, ids, count), ids);
    const isOnlyZero = equal(segmentTotals(inDType(isZero, 'int32'), ids, y), 1);
    const others = where(isZero, where(isOnlyZero, ofTheRest, 0), over(fromSegments(y, ids), nonzero));
    return times(fromSegments(g, ids), conjugate(others));
  },
];

export const indexingRules = (): Rules => ({
  gather,
  gatherNd: (g, call) => {
    const { inputs, attributes } = call;
    if (attributes.batchDims) return byPositions(g, call);
    return [
      () => ops.scatterAdd(zerosLike(inputs[0]), g, inputs[1], { ignoresBadIndices: attributes.ignoresBadIndices }),
    ];
  },
  scatterAdd: (g, { inputs: [, , indices], attributes }) => [() => g, () => ops.gatherNd(g, indices, attributes)],
  scatterUpdate: (g, { inputs: [, updates, indices], attributes }) => [
    () => ops.scatterUpdate(g, zerosLike(updates), indices, attributes),
    () => ops.gatherNd(g, indices, attributes),
  ],
  topK: (g, { inputs: [x], outputs: [, indices] }) => [
    () => sumInto(x, g, ops.gather(positionsOf(x), indices, integers(-1), { batchDims: -1 })),
  ],
  oneHot: byPositions,
  sparseToDense: byPositions,
  'sparse.scatter': byPositions,
  'sparse.fillEmptyRows': byPositions,
  'ragged.toDense': byPositions,
  unsortedSegmentSum: segmentSum,
  unsortedSegmentProd: segmentProduct,
  unsortedSegmentMax: segmentExtreme,
  unsortedSegmentMin: segmentExtreme,
  segmentSum,
  segmentMax: segmentExtreme,
  segmentMin: segmentExtreme,
  segmentMean: (g, { inputs: [x, ids], outputs: [y] }) => [
    () => over(fromSegments(g, ids), atLeastOne(segmentTotals(ops.onesLike(x, { dtype: 'int32' }), ids, y), g)),
  ],
});
