// Ops that make, move and index arrays. Codes are moved as they are.
import type { Arg, Value } from '../../../../graph/dispatch/bind.js';
import * as ops from '../../../../lib/ops.js';
import { countUpTo, inDType, numbersAs, sizeAlong } from '../../../../lib/scalars.js';
import {
  type Build,
  type Converter,
  type Converters,
  choice,
  flag,
  floats,
  int,
  ints,
  type Operation,
  onValues,
} from '../operation.js';
import { gridOf, isQuantized, quantizeAs } from '../quantization.js';
import { activate, activation } from './activations.js';
import { onOutputGrid } from './elementwise.js';

/** The interpreter takes a vector of one element for a scalar. */
export const asScalar = (x: Value): Value => (x.shape?.length === 0 ? x : ops.reshape(x, new Int32Array(0)));

const flat = (x: Value): Value => (x.shape?.length === 1 ? x : ops.reshape(x, [-1]));

/** The element of the output that stands for 0. */
function zeroOf(op: Operation): Arg {
  const output = op.output();
  return isQuantized(output)
    ? numbersAs(gridOf(output).zeroPoint, output.dtype)
    : ops.zeros(new Int32Array(0), { dtype: output.dtype });
}

const partsOf = (op: Operation): Value[] => op.inputs().map((_, i) => onOutputGrid(op, i));

const concatenation: Converter = (op) => {
  const { axis, fused } = op.options({ axis: int, fused: activation });
  if (fused === 'NONE') return ops.concat(partsOf(op), axis);
  return quantizeAs(
    op.output(),
    activate(
      ops.concat(
        op.inputs().map((input) => input.real()),
        axis,
      ),
      fused,
    ),
  );
};

/** Older files have the shape among their options, where [0] is that of a scalar. */
const reshape: Converter = (op) => {
  const [x, shape] = [op.input(0).value, op.optional(1)];
  if (shape?.tensor.sizes.length === 1) return ops.reshape(x, shape.value);
  const { sizes } = op.options({ sizes: ints });
  return ops.reshape(x, Int32Array.from(sizes.length === 1 && sizes[0] === 0 ? [] : sizes));
};

const stridedSlice: Build = ([x, begin, end, strides], op) => {
  const { isOffset, ...masks } = op.options({
    beginMask: int,
    endMask: int,
    ellipsisMask: int,
    newAxisMask: int,
    shrinkAxisMask: int,
    isOffset: flag,
  });
  return ops.stridedSlice(x, begin, isOffset ? ops.add(begin, end) : end, strides, masks);
};

/** A table of weights that gives floats is widened a row at a time. */
function tableOf(op: Operation, index: number): Value {
  const table = op.input(index);
  return op.output().dtype === 'float32' ? table.asWeights().widened().value : table.value;
}

const gather: Converter = (op) => {
  const { axis, batchDims } = op.options({ axis: int, batchDims: int });
  return ops.gather(
    tableOf(op, 0),
    inDType(op.input(1).value, op.input(1).tensor.dtype === 'int64' ? 'int64' : 'int32'),
    axis,
    { batchDims },
  );
};

/** The start is moved back where the update would not fit. */
const updateSlice: Build = ([x, update, start]) => {
  const room = ops.subtract(ops.shape(x), ops.shape(update));
  const before = ops.clipByValue(inDType(start, 'int32'), 0, room);
  const paddings = ops.stack([before, ops.subtract(room, before)], { axis: 1 });
  const isUpdated = ops.pad(ops.onesLike(update, { dtype: 'bool' }), false, paddings);
  return ops.where(isUpdated, ops.pad(update, ops.zeros(new Int32Array(0), { dtype: x.type }), paddings), x);
};

/** `x`, with a diagonal in place of its own along the last two axes. */
function withDiagonal(x: Value | Arg, diagonal: Value, rows: Value, columns: Value): Value {
  const isOnIt = ops.equal(ops.expandDims(countUpTo(rows), 1), countUpTo(columns));
  const stretched = ops.gather(diagonal, ops.minimum(countUpTo(rows), ops.subtract(sizeAlong(diagonal, -1), 1)), -1);
  return ops.where(isOnIt, ops.expandDims(stretched, -1), x);
}

const blocks =
  (move: typeof ops.depthToSpace): Build =>
  ([x], op) =>
    move(x, op.options({ blockSize: int }));

/** The padding of codes is their zero point, which the op itself cannot give. */
const spaceToBatch: Build = ([x, block, paddings], op) => {
  const rest = ops.subtract(ops.subtract(ops.rank(x), sizeAlong(paddings, 0)), 1);
  const everyAxis = ops.pad(inDType(paddings, 'int32'), 0, [
    [1, rest],
    [0, 0],
  ]);
  return ops.spaceToBatch(
    isQuantized(op.output()) ? ops.pad(x, zeroOf(op), everyAxis) : x,
    block,
    isQuantized(op.output()) ? ops.zerosLike(paddings) : paddings,
  );
};

/** Spreads the elements out along each axis, with `filler` between them. */
const dilate: Build = ([x, dilations, filler], op) => {
  const rank = op.input(0).tensor.sizes.length;
  const steps = inDType(dilations, 'int32');
  const withGaps = (sizes: Value): Value => flat(ops.stack([ops.shape(x), sizes], { axis: 1 }));
  const after = ops.subtract(withGaps(steps), withGaps(ops.onesLike(steps)));
  const spread = ops.pad(
    ops.reshape(x, withGaps(ops.onesLike(steps))),
    asScalar(filler),
    ops.stack([ops.zerosLike(after), after], { axis: 1 }),
  );
  const sizes = ops.add(ops.multiply(ops.subtract(ops.shape(x), 1), steps), 1);
  return ops.slice(ops.reshape(spread, ops.multiply(ops.shape(x), steps)), new Int32Array(rank), sizes);
};

/** Gives the row of each id among the sorted keys, or zeros, and whether it is there. */
const lookUpRows: Build = ([ids, keys, rows]) => {
  const count = sizeAlong(keys, 0);
  const places = ops.minimum(ops.searchSorted(keys, ids), ops.subtract(count, 1));
  const isFound = ops.equal(ops.gather(keys, places, 0), ids);
  const withZeros = ops.concat([rows, ops.zerosLike(ops.gather(rows, [0], 0))], 0);
  return [ops.gather(withZeros, ops.where(isFound, places, count), 0), inDType(isFound, 'uint8')];
};

const dtypeOf = (op: Operation, index = 0) => ({ dtype: op.output(index).dtype });

export const arrayConverters = (): Converters => ({
  FILL: onValues(2, ([shape, value]) => ops.fill(asScalar(value), shape)),
  RANGE: onValues(3, ([start, limit, delta]) => ops.range(asScalar(start), asScalar(limit), asScalar(delta))),
  ZEROS_LIKE: onValues(1, ([x]) => ops.zerosLike(x)),
  ONE_HOT: onValues(4, ([indices, depth, on, off], op) =>
    ops.oneHot(asScalar(on), asScalar(off), indices, asScalar(depth), op.options({ axis: int })),
  ),
  SHAPE: onValues(1, ([x], op) => ops.shape(x, dtypeOf(op))),
  RANK: onValues(1, ([x]) => ops.rank(x)),
  BROADCAST_ARGS: onValues(2, ([a, b]) => ops.broadcastShapes(a, b)),

  RESHAPE: reshape,
  SQUEEZE: onValues(1, ([x], op) => ops.squeeze(x, op.options({ axes: ints }))),
  EXPAND_DIMS: onValues(2, ([x, axis]) => ops.expandDims(x, asScalar(axis))),
  TRANSPOSE: onValues(2, ([x, order]) => ops.transpose(x, order)),
  BROADCAST_TO: onValues(2, ([x, shape]) => ops.broadcastTo(x, shape)),
  TILE: onValues(2, ([x, multiples]) => ops.tile(x, multiples)),
  REVERSE_V2: onValues(2, ([x, axes]) => ops.reverse(x, flat(axes))),
  REVERSE_SEQUENCE: onValues(2, ([x, lengths], op) =>
    ops.reverseSequence(x, lengths, op.options({ seqAxis: int, batchAxis: int })),
  ),
  SLICE: onValues(3, ([x, begin, sizes]) => ops.slice(x, begin, sizes)),
  STRIDED_SLICE: onValues(4, stridedSlice),
  DYNAMIC_UPDATE_SLICE: onValues(3, updateSlice),
  CONCATENATION: concatenation,
  PACK: (op) => ops.stack(partsOf(op), { axis: op.options({ count: int, axis: int }).axis }),
  UNPACK: onValues(1, ([x], op) =>
    ops.unstack(x, { ...op.options({ count: int, axis: int }), count: op.operator.outputs.length }),
  ),
  SPLIT: onValues(2, ([axis, x], op) => ops.split(x, asScalar(axis), undefined, { count: op.operator.outputs.length })),
  SPLIT_V: onValues(3, ([x, sizes, axis], op) =>
    ops.split(x, asScalar(axis), sizes, { count: op.operator.outputs.length }),
  ),
  PAD: onValues(2, ([x, paddings], op) => ops.pad(x, zeroOf(op), paddings)),
  PADV2: onValues(2, ([x, paddings], op) =>
    ops.pad(x, op.optional(2) ? asScalar(onOutputGrid(op, 2)) : zeroOf(op), paddings),
  ),
  MIRROR_PAD: onValues(2, ([x, paddings], op) =>
    ops.mirrorPad(x, zeroOf(op), paddings, op.options({ mode: choice('mode', 'REFLECT', 'SYMMETRIC') })),
  ),
  DEPTH_TO_SPACE: onValues(1, blocks(ops.depthToSpace)),
  SPACE_TO_DEPTH: onValues(1, blocks(ops.spaceToDepth)),
  SPACE_TO_BATCH_ND: onValues(3, spaceToBatch),
  BATCH_TO_SPACE_ND: onValues(3, ([x, block, crops]) => ops.batchToSpace(x, block, crops)),
  // Around a diagonal of codes, the interpreter puts the code 0, and not the zero point.
  MATRIX_DIAG: onValues(1, ([x]) =>
    withDiagonal(ops.zeros(new Int32Array(0), { dtype: x.type }), x, sizeAlong(x, -1), sizeAlong(x, -1)),
  ),
  MATRIX_SET_DIAG: onValues(2, ([x, diagonal]) => withDiagonal(x, diagonal, sizeAlong(x, -2), sizeAlong(x, -1))),

  DILATE: onValues(3, dilate),

  GATHER: gather,
  HASHTABLE_LOOKUP: onValues(3, lookUpRows),
  EMBEDDING_LOOKUP: (op) => ops.gather(tableOf(op, 1), op.input(0).value, 0),
  GATHER_ND: onValues(2, ([x, indices]) => ops.gatherNd(x, indices)),
  SCATTER_ND: onValues(3, ([indices, updates, shape]) =>
    ops.scatterAdd(ops.zeros(shape, { dtype: updates.type }), updates, indices),
  ),
  SPARSE_TO_DENSE: onValues(4, ([indices, shape, values, fallback]) =>
    ops.sparseScatter(values, asScalar(fallback), indices, shape, { ordered: false }),
  ),
  WHERE: onValues(1, ([x]) => ops.nonZero(x)),
  UNIQUE: onValues(1, ([x], op) => ops.unique(x, dtypeOf(op, 1))),
  TOPK_V2: onValues(2, ([x, k], op) => ops.topK(x, asScalar(k), dtypeOf(op, 1))),
  BUCKETIZE: onValues(1, ([x], op) => {
    const boundaries = ops.cast(Float32Array.from(op.options({ boundaries: floats }).boundaries), { dtype: 'float64' });
    return ops.searchSorted(boundaries, inDType(x, 'float64'), { right: true });
  }),
});
