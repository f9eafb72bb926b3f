// Sums, products and transforms. A reduction without axes takes all of them.

import type { AttributesOf as Of } from '../../graph/dispatch/attributes.js';
import { type Arg, bind, bindAll, type Value } from '../../graph/dispatch/bind.js';

export const reduceAll = (x: Arg, axes?: Arg, attrs?: Of<'reduceAll'>): Value =>
  bind('reduceAll', axes === undefined ? [x] : [x, axes], attrs);
export const reduceAny = (x: Arg, axes?: Arg, attrs?: Of<'reduceAny'>): Value =>
  bind('reduceAny', axes === undefined ? [x] : [x, axes], attrs);
export const reduceMax = (x: Arg, axes?: Arg, attrs?: Of<'reduceMax'>): Value =>
  bind('reduceMax', axes === undefined ? [x] : [x, axes], attrs);
export const reduceMean = (x: Arg, axes?: Arg, attrs?: Of<'reduceMean'>): Value =>
  bind('reduceMean', axes === undefined ? [x] : [x, axes], attrs);
export const reduceMin = (x: Arg, axes?: Arg, attrs?: Of<'reduceMin'>): Value =>
  bind('reduceMin', axes === undefined ? [x] : [x, axes], attrs);
export const reduceProd = (x: Arg, axes?: Arg, attrs?: Of<'reduceProd'>): Value =>
  bind('reduceProd', axes === undefined ? [x] : [x, axes], attrs);
export const reduceSum = (x: Arg, axes?: Arg, attrs?: Of<'reduceSum'>): Value =>
  bind('reduceSum', axes === undefined ? [x] : [x, axes], attrs);
export const argMax = (x: Arg, axis: Arg, attrs?: Of<'argMax'>): Value => bind('argMax', [x, axis], attrs);
export const argMin = (x: Arg, axis: Arg, attrs?: Of<'argMin'>): Value => bind('argMin', [x, axis], attrs);
export const cumsum = (x: Arg, axis: Arg, attrs?: Of<'cumsum'>): Value => bind('cumsum', [x, axis], attrs);
export const cumprod = (x: Arg, axis: Arg, attrs?: Of<'cumprod'>): Value => bind('cumprod', [x, axis], attrs);
export const softmax = (x: Arg, axis: Arg): Value => bind('softmax', [x, axis]);
export const sumNeighbors = (x: Arg, attrs?: Of<'sumNeighbors'>): Value => bind('sumNeighbors', [x], attrs);
export const bincount = (weights: Arg, values: Arg, bins: Arg, attrs?: Of<'bincount'>): Value =>
  bind('bincount', [weights, values, bins], attrs);
export const segmentMax = (x: Arg, ids: Arg): Value => bind('segmentMax', [x, ids]);
export const segmentMean = (x: Arg, ids: Arg): Value => bind('segmentMean', [x, ids]);
export const segmentMin = (x: Arg, ids: Arg): Value => bind('segmentMin', [x, ids]);
export const segmentSum = (x: Arg, ids: Arg): Value => bind('segmentSum', [x, ids]);
export const unsortedSegmentMax = (x: Arg, ids: Arg, count: Arg): Value => bind('unsortedSegmentMax', [x, ids, count]);
export const unsortedSegmentMin = (x: Arg, ids: Arg, count: Arg): Value => bind('unsortedSegmentMin', [x, ids, count]);
export const unsortedSegmentProd = (x: Arg, ids: Arg, count: Arg): Value =>
  bind('unsortedSegmentProd', [x, ids, count]);
export const unsortedSegmentSum = (x: Arg, ids: Arg, count: Arg): Value => bind('unsortedSegmentSum', [x, ids, count]);

export const matmul = (a: Arg, b: Arg, attrs?: Of<'matmul'>): Value => bind('matmul', [a, b], attrs);
export const einsum = (operands: readonly Arg[], attrs?: Of<'einsum'>): Value => bind('einsum', operands, attrs);
export const matrixSolve = (matrix: Arg, sides: Arg, attrs?: Of<'matrixSolve'>): Value =>
  bind('matrixSolve', [matrix, sides], attrs);
export const cholesky = (matrix: Arg): Value => bind('cholesky', [matrix]);
export const matrixDeterminant = (matrix: Arg): Value[] => bindAll('matrixDeterminant', [matrix]);
export const fft = (x: Arg): Value => bind('fft', [x]);
export const ifft = (x: Arg): Value => bind('ifft', [x]);
export const rfft = (x: Arg, length: Arg, attrs?: Of<'rfft'>): Value => bind('rfft', [x, length], attrs);
export const irfft = (x: Arg, length: Arg, attrs?: Of<'irfft'>): Value => bind('irfft', [x, length], attrs);
