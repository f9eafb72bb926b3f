import { bind, bindAll, type Value } from '../../../../../graph/dispatch/bind.js';
import type { Converters } from '../converter.js';

/** Older graphs give a vector of one element for a scalar. */
const asScalar = (x: Value): Value => (x.shape?.length === 0 ? x : bind('reshape', [x, new Int32Array(0)]));

export const creationConverters = (): Converters => ({
  Fill: ([shape, value]) => bind('fill', [asScalar(value), shape]),
  Range: (bounds) => bind('range', bounds.map(asScalar)),
  LinSpace: (inputs) => bind('linSpace', inputs),
  OnesLike: ([x]) => bind('onesLike', [x]),
  ZerosLike: ([x]) => bind(x.dtype === 'variant' ? 'list.zerosLike' : 'zerosLike', [x]),
  OneHot: ([indices, depth, on, off], attrs) => bind('oneHot', [on, off, indices, depth], { axis: attrs.int('axis') }),
  Shape: ([x], attrs) => bind('shape', [x], { dtype: attrs.dtype('out_type') }),
  ShapeN: (xs, attrs) => xs.map((x) => bind('shape', [x], { dtype: attrs.dtype('out_type') })),
  Size: ([x], attrs) => bind('size', [x], { dtype: attrs.dtype('out_type') }),
  Rank: ([x]) => bind('rank', [x]),
  BroadcastArgs: (shapes) => bind('broadcastShapes', shapes),
  BroadcastGradientArgs: (shapes) => bindAll('broadcastAxes', shapes),
});
