import { bind, type Value } from '../../../../../graph/dispatch/bind.js';
import * as ops from '../../../../../lib/ops.js';
import type { Converters } from '../converter.js';

/** Older graphs give a vector of one element for a scalar. */
const asScalar = (x: Value): Value => (x.shape?.length === 0 ? x : ops.reshape(x, new Int32Array(0)));

export const creationConverters = (): Converters => ({
  Fill: ([shape, value]) => ops.fill(asScalar(value), shape),
  Range: (bounds) => bind('range', bounds.map(asScalar)),
  LinSpace: ([first, last, count]) => ops.linSpace(first, last, count),
  OnesLike: ([x]) => ops.onesLike(x),
  ZerosLike: ([x]) => bind(x.dtype === 'variant' ? 'list.zerosLike' : 'zerosLike', [x]),
  OneHot: ([indices, depth, on, off], attrs) => ops.oneHot(on, off, indices, depth, { axis: attrs.int('axis') }),
  Shape: ([x], attrs) => ops.shape(x, { dtype: attrs.dtype('out_type') }),
  ShapeN: (xs, attrs) => xs.map((x) => ops.shape(x, { dtype: attrs.dtype('out_type') })),
  Size: ([x], attrs) => ops.size(x, { dtype: attrs.dtype('out_type') }),
  Rank: ([x]) => ops.rank(x),
  BroadcastArgs: ([a, b]) => ops.broadcastShapes(a, b),
  BroadcastGradientArgs: ([a, b]) => ops.broadcastAxes(a, b),
});
