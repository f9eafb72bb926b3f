// Ops that embeddings and text layers use to regroup rows, as short compositions of others.

import { checkLimit, MOST_OUTPUTS } from '../../../../../formats/limits.js';
import type { Value } from '../../../../../graph/dispatch/bind.js';
import * as ops from '../../../../../lib/ops.js';
import { countUpTo, inDType, sizeAlong } from '../../../../../lib/scalars.js';
import type { Converter, Converters } from '../converter.js';

const flat = (x: Value): Value => ops.reshape(x, [-1]);

const positionsOf = (mask: Value): Value => flat(ops.nonZero(flat(mask)));

/** `data` with a row for each element of `indices`, whose shape its own starts with. */
function rowsOf(data: Value, indices: Value): Value {
  const rowShape = ops.slice(ops.shape(data), [ops.rank(indices)], [-1]);
  return ops.reshape(data, ops.concat([[ops.size(indices)], rowShape], 0));
}

const partition: Converter = ([data, parts], attrs) => {
  const length = attrs.int('num_partitions');
  checkLimit(length, MOST_OUTPUTS / 16, 'partitions', (message, code) => attrs.fail(message, code));
  // Gathering refuses a partition that is out of range.
  const checked = ops.gather(countUpTo(length), parts, 0);
  const rows = rowsOf(data, parts);
  return Array.from({ length }, (_, part) => ops.gather(rows, positionsOf(ops.equal(checked, part)), 0));
};

const stitch: Converter = (inputs) => {
  const indices = inputs.slice(0, inputs.length / 2);
  const rows = ops.concat(
    indices.map((each, i) => rowsOf(inputs[indices.length + i], each)),
    0,
  );
  const targets = ops.concat(indices.map(flat), 0);
  const count = ops.add(ops.maximum(ops.reduceMax(targets), -1), 1);
  const shape = ops.concat([[count], ops.slice(ops.shape(rows), [1], [-1])], 0);
  return ops.scatterUpdate(ops.zeros(shape, { dtype: rows.type }), rows, ops.expandDims(targets, 1));
};

const raggedBincount: Converter = ([splits, given, bins, weights], attrs) => {
  const [values, size] = [inDType(flat(given), 'int64'), inDType(bins, 'int64')];
  const rowCount = inDType(ops.subtract(sizeAlong(splits, 0), 1), 'int64');
  const after = ops.searchSorted(splits, countUpTo(ops.size(values), 'int64'), {
    dtype: 'int64',
    right: true,
  });
  const total = ops.multiply(rowCount, size);
  const inRow = ops.add(ops.multiply(ops.subtract(after, 1), size), values);
  // A value past its row's bins is dropped, and a negative one is refused.
  const outside = ops.where(ops.less(values, 0), values, total);
  const isInside = ops.logicalAnd(ops.less(values, size), ops.greaterEqual(values, 0));
  const counts = ops.bincount(weights, ops.where(isInside, inRow, outside), total, {
    binary: attrs.bool('binary_output'),
  });
  return ops.reshape(counts, [rowCount, size]);
};

export const partitionsConverters = (): Converters => ({
  DynamicPartition: partition,
  DynamicStitch: stitch,
  ParallelDynamicStitch: stitch,
  RaggedBincount: raggedBincount,
  ListDiff: ([x, y], attrs) => {
    const kept = positionsOf(ops.reduceAll(ops.notEqual(ops.expandDims(x, 1), y), 1));
    return [ops.gather(x, kept, 0), inDType(kept, attrs.dtype('out_idx'))];
  },
  SparseSegmentSqrtN: ([data, indices, ids]) => {
    const rows = ops.gather(data, indices, 0);
    const counts = ops.maximum(ops.segmentSum(ops.onesLike(rows), ids), 1);
    return ops.divide(ops.segmentSum(rows, ids), ops.sqrt(counts));
  },
});
