// Ops that make, describe, move and index arrays. Axes and shapes are inputs, since a graph may compute them.
import type { AttributesOf as Of } from '../../graph/dispatch/attributes.js';
import { type Arg, bind, bindAll, type Value } from '../../graph/dispatch/bind.js';

export const zeros = (shape: Arg, attrs?: Of<'zeros'>): Value => bind('zeros', [shape], attrs);
export const ones = (shape: Arg, attrs?: Of<'ones'>): Value => bind('ones', [shape], attrs);
export const zerosLike = (x: Arg, attrs?: Of<'zerosLike'>): Value => bind('zerosLike', [x], attrs);
export const onesLike = (x: Arg, attrs?: Of<'onesLike'>): Value => bind('onesLike', [x], attrs);
export const fill = (value: Arg, shape: Arg): Value => bind('fill', [value, shape]);
export const range = (start: Arg, limit: Arg, delta: Arg): Value => bind('range', [start, limit, delta]);
export const linSpace = (first: Arg, last: Arg, count: Arg): Value => bind('linSpace', [first, last, count]);
export const oneHot = (on: Arg, off: Arg, indices: Arg, depth: Arg, attrs?: Of<'oneHot'>): Value =>
  bind('oneHot', [on, off, indices, depth], attrs);

export const shape = (x: Arg, attrs?: Of<'shape'>): Value => bind('shape', [x], attrs);
export const size = (x: Arg, attrs?: Of<'size'>): Value => bind('size', [x], attrs);
export const rank = (x: Arg, attrs?: Of<'rank'>): Value => bind('rank', [x], attrs);
export const identity = (x: Arg): Value => bind('identity', [x]);
export const stopGradient = (x: Arg): Value => bind('stopGradient', [x]);
export const ensureShape = (x: Arg, attrs?: Of<'ensureShape'>): Value => bind('ensureShape', [x], attrs);
export const checkNumerics = (x: Arg, attrs?: Of<'checkNumerics'>): Value => bind('checkNumerics', [x], attrs);
export const assert = (condition: Arg, ...shown: Arg[]): Value => bind('assert', [condition, ...shown]);
export const broadcastShapes = (a: Arg, b: Arg): Value => bind('broadcastShapes', [a, b]);
export const broadcastAxes = (a: Arg, b: Arg): Value[] => bindAll('broadcastAxes', [a, b]);

export const reshape = (x: Arg, shape: Arg): Value => bind('reshape', [x, shape]);
export const expandDims = (x: Arg, axis: Arg): Value => bind('expandDims', [x, axis]);
export const squeeze = (x: Arg, attrs?: Of<'squeeze'>): Value => bind('squeeze', [x], attrs);
export const transpose = (x: Arg, order?: Arg): Value => bind('transpose', order === undefined ? [x] : [x, order]);
export const broadcastTo = (x: Arg, shape: Arg): Value => bind('broadcastTo', [x, shape]);
export const tile = (x: Arg, multiples: Arg): Value => bind('tile', [x, multiples]);
export const reverse = (x: Arg, axes: Arg): Value => bind('reverse', [x, axes]);
export const reverseSequence = (x: Arg, lengths: Arg, attrs?: Of<'reverseSequence'>): Value =>
  bind('reverseSequence', [x, lengths], attrs);
export const roll = (x: Arg, shifts: Arg, axes: Arg): Value => bind('roll', [x, shifts, axes]);
export const pad = (x: Arg, value: Arg, paddings: Arg): Value => bind('pad', [x, value, paddings]);
export const mirrorPad = (x: Arg, zero: Arg, paddings: Arg, attrs?: Of<'mirrorPad'>): Value =>
  bind('mirrorPad', [x, zero, paddings], attrs);
export const concat = (parts: readonly Arg[], axis: Arg): Value => bind('concat', [...parts, axis]);
export const stack = (parts: readonly Arg[], attrs?: Of<'stack'>): Value => bind('stack', parts, attrs);
export const unstack = (x: Arg, attrs?: Of<'unstack'>): Value[] => bindAll('unstack', [x], attrs);
export const split = (x: Arg, axis: Arg, sizes?: Arg, attrs?: Of<'split'>): Value[] =>
  bindAll('split', sizes === undefined ? [x, axis] : [x, axis, sizes], attrs);
export const slice = (x: Arg, begin: Arg, sizes: Arg): Value => bind('slice', [x, begin, sizes]);
export const stridedSlice = (x: Arg, begin: Arg, end: Arg, strides: Arg, attrs?: Of<'stridedSlice'>): Value =>
  bind('stridedSlice', [x, begin, end, strides], attrs);
export const spaceToBatch = (x: Arg, block: Arg, paddings: Arg): Value => bind('spaceToBatch', [x, block, paddings]);
export const batchToSpace = (x: Arg, block: Arg, crops: Arg): Value => bind('batchToSpace', [x, block, crops]);
export const spaceToDepth = (x: Arg, attrs?: Of<'spaceToDepth'>): Value => bind('spaceToDepth', [x], attrs);
export const depthToSpace = (x: Arg, attrs?: Of<'depthToSpace'>): Value => bind('depthToSpace', [x], attrs);
export const bandPart = (x: Arg, below: Arg, above: Arg): Value => bind('bandPart', [x, below, above]);
export const matrixDiag = (
  diagonals: Arg,
  padding: Arg,
  k: Arg,
  rows: Arg,
  columns: Arg,
  attrs?: Of<'matrixDiag'>,
): Value => bind('matrixDiag', [diagonals, padding, k, rows, columns], attrs);
export const matrixDiagPart = (x: Arg, padding: Arg, k: Arg, attrs?: Of<'matrixDiagPart'>): Value =>
  bind('matrixDiagPart', [x, padding, k], attrs);

export const gather = (x: Arg, indices: Arg, axis: Arg, attrs?: Of<'gather'>): Value =>
  bind('gather', [x, indices, axis], attrs);
export const gatherNd = (x: Arg, indices: Arg, attrs?: Of<'gatherNd'>): Value => bind('gatherNd', [x, indices], attrs);
export const scatterAdd = (x: Arg, updates: Arg, indices: Arg, attrs?: Of<'scatterAdd'>): Value =>
  bind('scatterAdd', [x, updates, indices], attrs);
export const scatterUpdate = (x: Arg, updates: Arg, indices: Arg, attrs?: Of<'scatterUpdate'>): Value =>
  bind('scatterUpdate', [x, updates, indices], attrs);
export const nonZero = (x: Arg): Value => bind('nonZero', [x]);
export const invertPermutation = (order: Arg): Value => bind('invertPermutation', [order]);
export const searchSorted = (rows: Arg, values: Arg, attrs?: Of<'searchSorted'>): Value =>
  bind('searchSorted', [rows, values], attrs);
export const topK = (x: Arg, k: Arg, attrs?: Of<'topK'>): Value[] => bindAll('topK', [x, k], attrs);
export const unique = (x: Arg, attrs?: Of<'unique'>): Value[] => bindAll('unique', [x], attrs);
export const sparseScatter = (
  values: Arg,
  fallback: Arg,
  indices: Arg,
  shape: Arg,
  attrs?: Of<'sparse.scatter'>,
): Value => bind('sparse.scatter', [values, fallback, indices, shape], attrs);
export const sparseFillEmptyRows = (values: Arg, fallback: Arg, indices: Arg, shape: Arg): Value[] =>
  bindAll('sparse.fillEmptyRows', [values, fallback, indices, shape]);
export const sparseReshape = (indices: Arg, shape: Arg, newShape: Arg): Value[] =>
  bindAll('sparse.reshape', [indices, shape, newShape]);
export const raggedToDense = (
  values: Arg,
  fallback: Arg,
  shape: Arg,
  partitions: readonly Arg[],
  attrs?: Of<'ragged.toDense'>,
): Value => bind('ragged.toDense', [values, fallback, shape, ...partitions], attrs);
