// Ops on the integer codes of quantized tensors. Scales reach them as factors, and layers take filters packed for them.
import type { AttributesOf as Of } from '../../graph/dispatch/attributes.js';
import { type Arg, bind, type Value } from '../../graph/dispatch/bind.js';

/** A packed filter, a float32 multiplier for the sums of each channel, and an integer bias for them. */
type LayerTerms = readonly [filter: Arg, multipliers: Arg, bias: Arg];

export const quantizedRescale = (x: Arg, attrs?: Of<'quantized.rescale'>): Value =>
  bind('quantized.rescale', [x], attrs);
export const quantizedLookUp = (x: Arg, table: Arg): Value => bind('quantized.lookUp', [x, table]);
export const quantizedAdd = (x: Arg, y: Arg, attrs?: Of<'quantized.add'>): Value =>
  bind('quantized.add', [x, y], attrs);
export const quantizedMultiply = (x: Arg, y: Arg, attrs?: Of<'quantized.multiply'>): Value =>
  bind('quantized.multiply', [x, y], attrs);
export const quantizedPrelu = (x: Arg, slope: Arg, attrs?: Of<'quantized.prelu'>): Value =>
  bind('quantized.prelu', [x, slope], attrs);
export const quantizedMatmul = (a: Arg, b: Arg, attrs?: Of<'quantized.matmul'>): Value =>
  bind('quantized.matmul', [a, b], attrs);
export const quantizedMaxPool = (x: Arg, attrs?: Of<'quantized.maxPool'>): Value =>
  bind('quantized.maxPool', [x], attrs);
export const quantizedAvgPool = (x: Arg, attrs?: Of<'quantized.avgPool'>): Value =>
  bind('quantized.avgPool', [x], attrs);
export const quantizedResize = (x: Arg, size: Arg, attrs?: Of<'quantized.resize'>): Value =>
  bind('quantized.resize', [x, size], attrs);

export const quantizedPackFilter = (filter: Arg, attrs?: Of<'quantized.packFilter'>): Value =>
  bind('quantized.packFilter', [filter], attrs);
export const quantizedPackDepthwise = (filter: Arg, attrs?: Of<'quantized.packDepthwise'>): Value =>
  bind('quantized.packDepthwise', [filter], attrs);
export const quantizedConv2d = (x: Arg, terms: LayerTerms, attrs?: Of<'quantized.conv2d'>): Value =>
  bind('quantized.conv2d', [x, ...terms], attrs);
export const quantizedDepthwise = (x: Arg, terms: LayerTerms, attrs?: Of<'quantized.depthwise'>): Value =>
  bind('quantized.depthwise', [x, ...terms], attrs);
export const quantizedDense = (x: Arg, terms: LayerTerms, attrs?: Of<'quantized.dense'>): Value =>
  bind('quantized.dense', [x, ...terms], attrs);

export const weightsPack = (codes: Arg, scales: Arg, zeroPoints: Arg, attrs?: Of<'weights.pack'>): Value =>
  bind('weights.pack', [codes, scales, zeroPoints], attrs);
export const weightsWiden = (packed: Arg, attrs?: Of<'weights.widen'>): Value => bind('weights.widen', [packed], attrs);
