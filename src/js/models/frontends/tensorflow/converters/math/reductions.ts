import { bind } from '../../../../../graph/dispatch/bind.js';
import * as ops from '../../../../../lib/ops.js';
import type { OpName } from '../../../../../runtime/core/op-table.js';
import type { Converter, Converters } from '../converter.js';

const reduction =
  (op: OpName): Converter =>
  ([x, axes], attrs) =>
    bind(op, [x, axes.shape?.length === 0 || axes.shape?.length === 1 ? axes : ops.reshape(axes, [-1])], {
      keepDims: attrs.bool('keep_dims'),
    });

const extreme =
  (op: OpName): Converter =>
  (inputs, attrs) =>
    bind(op, inputs, { dtype: attrs.dtype('output_type') });

const scan =
  (op: OpName): Converter =>
  (inputs, attrs) =>
    bind(op, inputs, { exclusive: attrs.bool('exclusive'), reverse: attrs.bool('reverse') });

export const reductionsConverters = (): Converters => ({
  Sum: reduction('reduceSum'),
  Mean: reduction('reduceMean'),
  Prod: reduction('reduceProd'),
  Max: reduction('reduceMax'),
  Min: reduction('reduceMin'),
  All: reduction('reduceAll'),
  Any: reduction('reduceAny'),
  ArgMax: extreme('argMax'),
  ArgMin: extreme('argMin'),
  Cumsum: scan('cumsum'),
  Cumprod: scan('cumprod'),
  Bincount: ([values, size, weights]) => ops.bincount(weights, values, size),
  DenseBincount: ([values, size, weights], attrs) =>
    ops.bincount(weights, values, size, { byRow: true, binary: attrs.bool('binary_output') }),
  SegmentSum: ([x, ids]) => ops.segmentSum(x, ids),
  SegmentMean: ([x, ids]) => ops.segmentMean(x, ids),
  SegmentMax: ([x, ids]) => ops.segmentMax(x, ids),
  SegmentMin: ([x, ids]) => ops.segmentMin(x, ids),
  UnsortedSegmentSum: ([x, ids, count]) => ops.unsortedSegmentSum(x, ids, count),
  UnsortedSegmentProd: ([x, ids, count]) => ops.unsortedSegmentProd(x, ids, count),
  UnsortedSegmentMax: ([x, ids, count]) => ops.unsortedSegmentMax(x, ids, count),
  UnsortedSegmentMin: ([x, ids, count]) => ops.unsortedSegmentMin(x, ids, count),
});
