import { bind } from '../../../../../graph/dispatch/bind.js';
import type { Converter, Converters } from '../converter.js';

const reduction =
  (op: string): Converter =>
  ([x, axes], attrs) =>
    bind(op, [x, axes.shape?.length === 0 || axes.shape?.length === 1 ? axes : bind('reshape', [axes, [-1]])], {
      keepDims: attrs.bool('keep_dims'),
    });

const extreme =
  (op: string): Converter =>
  (inputs, attrs) =>
    bind(op, inputs, { dtype: attrs.dtype('output_type') });

const scan =
  (op: string): Converter =>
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
  Bincount: ([values, size, weights]) => bind('bincount', [weights, values, size]),
  DenseBincount: ([values, size, weights], attrs) =>
    bind('bincount', [weights, values, size], { byRow: true, binary: attrs.bool('binary_output') }),
  SegmentSum: (inputs) => bind('segmentSum', inputs),
  SegmentMean: (inputs) => bind('segmentMean', inputs),
  SegmentMax: (inputs) => bind('segmentMax', inputs),
  SegmentMin: (inputs) => bind('segmentMin', inputs),
  UnsortedSegmentSum: (inputs) => bind('unsortedSegmentSum', inputs),
  UnsortedSegmentProd: (inputs) => bind('unsortedSegmentProd', inputs),
  UnsortedSegmentMax: (inputs) => bind('unsortedSegmentMax', inputs),
  UnsortedSegmentMin: (inputs) => bind('unsortedSegmentMin', inputs),
});
