// Ops that embeddings and text layers use to regroup rows, as short compositions of others.

import { checkLimit, MOST_OUTPUTS } from '../../../../../formats/limits.js';
import { bind, type Value } from '../../../../../graph/dispatch/bind.js';
import { countUpTo, inDType, sizeAlong } from '../../../../../lib/scalars.js';
import type { Converter, Converters } from '../converter.js';

const flat = (x: Value): Value => bind('reshape', [x, [-1]]);

const positionsOf = (mask: Value): Value => flat(bind('nonZero', [flat(mask)]));

/** `data` with a row for each element of `indices`, whose shape its own starts with. */
function rowsOf(data: Value, indices: Value): Value {
  const rowShape = bind('slice', [bind('shape', [data]), [bind('rank', [indices])], [-1]]);
  return bind('reshape', [data, bind('concat', [[bind('size', [indices])], rowShape, 0])]);
}

const partition: Converter = ([data, parts], attrs) => {
  const length = attrs.int('num_partitions');
  checkLimit(length, MOST_OUTPUTS / 16, 'partitions', (message, code) => attrs.fail(message, code));
  // Gathering refuses a partition that is out of range.
  const checked = bind('gather', [countUpTo(length), parts, 0]);
  const rows = rowsOf(data, parts);
  return Array.from({ length }, (_, part) => bind('gather', [rows, positionsOf(bind('equal', [checked, part])), 0]));
};

const stitch: Converter = (inputs) => {
  const indices = inputs.slice(0, inputs.length / 2);
  const rows = bind('concat', [...indices.map((each, i) => rowsOf(inputs[indices.length + i], each)), 0]);
  const targets = bind('concat', [...indices.map(flat), 0]);
  const count = bind('add', [bind('maximum', [bind('reduceMax', [targets]), -1]), 1]);
  const shape = bind('concat', [[count], bind('slice', [bind('shape', [rows]), [1], [-1]]), 0]);
  return bind('scatterUpdate', [bind('zeros', [shape], { dtype: rows.type }), rows, bind('expandDims', [targets, 1])]);
};

const raggedBincount: Converter = ([splits, given, bins, weights], attrs) => {
  const [values, size] = [inDType(flat(given), 'int64'), inDType(bins, 'int64')];
  const rowCount = inDType(bind('subtract', [sizeAlong(splits, 0), 1]), 'int64');
  const after = bind('searchSorted', [splits, countUpTo(bind('size', [values]), 'int64')], {
    dtype: 'int64',
    right: true,
  });
  const total = bind('multiply', [rowCount, size]);
  const inRow = bind('add', [bind('multiply', [bind('subtract', [after, 1]), size]), values]);
  // A value past its row's bins is dropped, and a negative one is refused.
  const outside = bind('where', [bind('less', [values, 0]), values, total]);
  const isInside = bind('logicalAnd', [bind('less', [values, size]), bind('greaterEqual', [values, 0])]);
  const counts = bind('bincount', [weights, bind('where', [isInside, inRow, outside]), total], {
    binary: attrs.bool('binary_output'),
  });
  return bind('reshape', [counts, [rowCount, size]]);
};

export const partitionsConverters = (): Converters => ({
  DynamicPartition: partition,
  DynamicStitch: stitch,
  ParallelDynamicStitch: stitch,
  RaggedBincount: raggedBincount,
  ListDiff: ([x, y], attrs) => {
    const kept = positionsOf(bind('reduceAll', [bind('notEqual', [bind('expandDims', [x, 1]), y]), 1]));
    return [bind('gather', [x, kept, 0]), inDType(kept, attrs.dtype('out_idx'))];
  },
  SparseSegmentSqrtN: ([data, indices, ids]) => {
    const rows = bind('gather', [data, indices, 0]);
    const counts = bind('maximum', [bind('segmentSum', [bind('onesLike', [rows]), ids]), 1]);
    return bind('divide', [bind('segmentSum', [rows, ids]), bind('sqrt', [counts])]);
  },
});
