import { bind, bindAll } from '../../dispatch/bind.js';
import type { Converters } from './converter.js';

export const creationConverters = (): Converters => ({
  Fill: ([shape, value]) => bind('fill', [value, shape]),
  Range: (bounds) => bind('range', bounds),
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
