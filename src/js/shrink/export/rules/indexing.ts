// Ops that gather, scatter, search and sort.

import type { Value } from '../../../graph/dispatch/bind.js';
import * as ops from '../../../lib/ops.js';
import { countUpTo, inDType, sizeAlong } from '../../../lib/scalars.js';
import type { ValueType } from '../nodes.js';
import {
  asInt32,
  flat,
  isInteger,
  joinShapes,
  known,
  lacks,
  type Rule,
  type Rules,
  rankOf,
  scalarOf,
  sizesOf,
} from './rule.js';

const withInt32 = ({ shape }: ValueType): ValueType => ({ dtype: 'int32', shape });

/** Its OneHot has no axis, no depth of 1, and no values but numbers. */
const oneHot: Rule = ([on, off, indices, depth], { axis = -1 }) => {
  const trailing = axis === -1 ? [] : new Array<number>(rankOf(indices) - Number(axis)).fill(1);
  const classes = ops.reshape(countUpTo(asInt32(depth)), [-1, ...trailing]);
  return ops.where(ops.equal(ops.expandDims(asInt32(indices), Number(axis)), classes), on, off);
};

/** Gives a scatter one row of indices for each update, which is the only form that it checks rightly. */
function scatter(
  finish: (x: Value, updates: Value, indices: Value, site: Parameters<Rule>[2]) => Value | Value[],
): Rule {
  return ([x, updates, indices], { ignoresBadIndices }, site) => {
    if (ignoresBadIndices) lacks('that ignores bad indices');
    const depth = rankOf(indices) < 2 ? 1 : (indices.shape?.at(-1) ?? lacks('with indices of unknown depth'));
    const rows = ops.reshape(indices, [-1, depth]);
    return finish(x, ops.reshape(updates, joinShapes(sizeAlong(rows, 0), sizesOf(x, depth))), rows, site);
  };
}

/** It takes matrices only. */
const searchSorted: Rule = ([sorted, values], { right }, { emit, results }) => {
  if (sorted.shape?.includes(0)) return ops.zerosLike(values, { dtype: results[0].dtype });
  const count = ops.reduceProd(sizesOf(sorted, 0, -1));
  const inputs = [sorted, values].map((x) => ops.reshape(x, joinShapes(count, ops.floorDiv(ops.size(x), count))));
  const [found] = emit(right ? 'UpperBound' : 'LowerBound', inputs, {}, [{ dtype: 'int32', shape: [null, null] }]);
  return inDType(ops.reshape(found, ops.shape(values)), results[0].dtype);
};

const topK: Rule = ([x, k], { ascending }, { emit, results }) => {
  const signed = (value: Value): Value => (ascending ? ops.negative(value) : value);
  const [values, indices] = emit('TopKV2', [signed(x), k], { sorted: true }, [results[0], withInt32(results[1])]);
  return [signed(values), inDType(indices, results[1].dtype)];
};

/** A row before the first segment takes what has a negative id. */
const unsortedSegmentSum: Rule = ([x, ids, count], _, { emit }) => {
  const rows = ops.reshape(ops.add(ops.maximum(asInt32(ids), -1), 1), [-1, 1]);
  const item = sizesOf(x, rankOf(ids));
  const updates = ops.reshape(x, joinShapes(ops.size(ids), item));
  const shape = joinShapes(ops.add(asInt32(count), 1), item);
  const [sums] = emit('ScatterNd', [rows, updates, shape], {}, [
    { dtype: x.dtype, shape: updates.shape?.map(() => null) ?? null },
  ]);
  return ops.stridedSlice(sums, [1], [0], [1], { endMask: 1 });
};

const bincount: Rule = ([weights, values, bins], { binary, byRow }) => {
  if (byRow && rankOf(values) > 1) lacks('by row');
  const isWeighted = !binary && known(ops.size(weights), 'sizes of weights')[0] > 0;
  const ids = ops.where(ops.less(values, inDType(bins, values.dtype)), values, -1);
  const counts = ops.unsortedSegmentSum(
    isWeighted ? ops.reshape(weights, ops.shape(ids)) : ops.onesLike(ids, { dtype: weights.dtype }),
    ids,
    bins,
  );
  return binary ? ops.minimum(counts, 1) : counts;
};

export const indexingRules = (): Rules => ({
  gather: ([x, indices, axis], { batchDims = 0 }, { emit }) => {
    const count = Number(batchDims);
    return emit('GatherV2', [x, indices, axis], { batch_dims: count < 0 ? count + rankOf(indices) : count });
  },
  gatherNd: ([x, indices], { batchDims, ignoresBadIndices }, { emit }) => {
    if (batchDims || ignoresBadIndices) lacks(batchDims ? 'with batch axes' : 'that ignores bad indices');
    if (indices.shape?.at(-1) !== 0) return emit('GatherNd', [x, indices]);
    return ops.broadcastTo(x, joinShapes(sizesOf(indices, 0, -1), ops.shape(x)));
  },
  oneHot,
  scatterAdd: scatter((x, updates, indices, { emit }) =>
    ops.add(x, emit('ScatterNd', [indices, updates, ops.shape(x)])[0]),
  ),
  scatterUpdate: scatter((x, updates, indices, { emit }) => {
    // On the CPU it writes into its input, so it gets a copy.
    const copy = x.dtype === 'bool' ? ops.logicalAnd(x, true) : ops.multiply(x, scalarOf(1, x.dtype));
    return emit('TensorScatterUpdate', [copy, indices, updates]);
  }),
  invertPermutation: ([order]) =>
    ops.scatterAdd(ops.zerosLike(order), countUpTo(ops.size(order), order.dtype), ops.expandDims(order, 1)),
  nonZero: ([x], _, { emit }) => emit('Where', [x]),
  searchSorted,
  topK,
  unique: ([x], _, { emit, results }) => {
    const [values, indices] = emit('Unique', [x], {}, [results[0], withInt32(results[1])]);
    return [values, inDType(indices, results[1].dtype)];
  },
  unsortedSegmentSum,
  segmentSum: ([x, ids]) => ops.unsortedSegmentSum(x, ids, ops.add(ops.reduceMax(ids), 1)),
  segmentMean: ([x, ids]) => {
    const counts = ops.maximum(ops.segmentSum(ops.onesLike(x), ids), 1);
    return (isInteger(x) ? ops.truncateDiv : ops.divide)(ops.segmentSum(x, ids), counts);
  },
  bincount,
  'sparse.scatter': ([values, fallback, indices, shape], _, { emit }) =>
    emit('SparseToDense', [indices, flat(shape), values, fallback], { validate_indices: false }),
  'sparse.reshape': (inputs, _, { emit }) => emit('SparseReshape', inputs),
  'sparse.fillEmptyRows': ([values, fallback, indices, shape], _, { emit }) =>
    values.dtype === 'string' ? lacks('of strings') : emit('SparseFillEmptyRows', [indices, values, shape, fallback]),
});
