// Ops on images, which are NHWC. Filters are [height, width, inputs, outputs].
import type { AttributesOf as Of } from '../../graph/dispatch/attributes.js';
import { type Arg, bind, bindAll, type Value } from '../../graph/dispatch/bind.js';

export const conv2d = (x: Arg, filter: Arg, attrs?: Of<'conv2d'>): Value => bind('conv2d', [x, filter], attrs);
export const conv2dInputGradient = (
  gradient: Arg,
  filter: Arg,
  inputShape: Arg,
  attrs?: Of<'conv2d.inputGradient'>,
): Value => bind('conv2d.inputGradient', [gradient, filter, inputShape], attrs);
export const conv2dFilterGradient = (
  x: Arg,
  gradient: Arg,
  filterShape: Arg,
  attrs?: Of<'conv2d.filterGradient'>,
): Value => bind('conv2d.filterGradient', [x, gradient, filterShape], attrs);
export const avgPool = (x: Arg, window: Arg, strides: Arg, attrs?: Of<'avgPool'>): Value =>
  bind('avgPool', [x, window, strides], attrs);
export const avgPoolGradient = (
  gradient: Arg,
  window: Arg,
  strides: Arg,
  inputShape: Arg,
  attrs?: Of<'avgPool.gradient'>,
): Value => bind('avgPool.gradient', [gradient, window, strides, inputShape], attrs);
export const maxPool = (x: Arg, window: Arg, strides: Arg, attrs?: Of<'maxPool'>): Value =>
  bind('maxPool', [x, window, strides], attrs);
export const maxPoolGradient = (
  x: Arg,
  gradient: Arg,
  window: Arg,
  strides: Arg,
  attrs?: Of<'maxPool.gradient'>,
): Value => bind('maxPool.gradient', [x, gradient, window, strides], attrs);
export const maxPoolTake = (x: Arg, values: Arg, window: Arg, strides: Arg, attrs?: Of<'maxPool.take'>): Value =>
  bind('maxPool.take', [x, values, window, strides], attrs);
export const resize = (x: Arg, size: Arg, attrs?: Of<'resize'>): Value => bind('resize', [x, size], attrs);
export const resizeGradient = (gradient: Arg, inputShape: Arg, attrs?: Of<'resize.gradient'>): Value =>
  bind('resize.gradient', [gradient, inputShape], attrs);
export const resizeNearest = (x: Arg, size: Arg, attrs?: Of<'resizeNearest'>): Value =>
  bind('resizeNearest', [x, size], attrs);
export const cropAndResize = (x: Arg, boxes: Arg, indices: Arg, size: Arg, attrs?: Of<'cropAndResize'>): Value =>
  bind('cropAndResize', [x, boxes, indices, size], attrs);
export const nonMaxSuppression = (
  boxes: Arg,
  scores: Arg,
  most: Arg,
  overlap: Arg,
  leastScore: Arg,
  sigma: Arg,
  attrs?: Of<'nonMaxSuppression'>,
): Value[] => bindAll('nonMaxSuppression', [boxes, scores, most, overlap, leastScore, sigma], attrs);
export const combinedNonMaxSuppression = (
  boxes: Arg,
  scores: Arg,
  mostPerClass: Arg,
  most: Arg,
  overlap: Arg,
  leastScore: Arg,
  attrs?: Of<'combinedNonMaxSuppression'>,
): Value[] => bindAll('combinedNonMaxSuppression', [boxes, scores, mostPerClass, most, overlap, leastScore], attrs);
export const dilation2d = (x: Arg, filter: Arg, attrs?: Of<'dilation2d'>): Value =>
  bind('dilation2d', [x, filter], attrs);
export const dilation2dArgMax = (x: Arg, filter: Arg, attrs?: Of<'dilation2d.argMax'>): Value[] =>
  bindAll('dilation2d.argMax', [x, filter], attrs);
export const swizzleChannels = (x: Arg, attrs?: Of<'swizzleChannels'>): Value => bind('swizzleChannels', [x], attrs);
export const bandedProduct = (x: Arg, weights: Arg, reads: Arg, attrs?: Of<'bandedProduct'>): Value =>
  bind('bandedProduct', [x, weights, reads], attrs);
