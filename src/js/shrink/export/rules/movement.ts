// Ops that make, describe and move arrays.
import type { Value } from '../../../graph/dispatch/bind.js';
import { knownNumbers } from '../../../graph/dispatch/known.js';
import * as ops from '../../../lib/ops.js';
import { countUpTo, inDType, sizeAlong } from '../../../lib/scalars.js';
import { countTo } from '../../count-to.js';
import {
  asInt32,
  flat,
  fromFirst,
  ints,
  isInteger,
  joinShapes,
  known,
  lacks,
  native,
  type Rule,
  type Rules,
  rankOf,
  scalarOf,
} from './rule.js';

const unchanged: Rule = ([x]) => x;

const filled =
  (value: number, shapeOf: (input: Value) => Value): Rule =>
  ([input], _, { results }) =>
    ops.fill(scalarOf(value, results[0].dtype), shapeOf(input));

const describing =
  (op: string): Rule =>
  ([x], _, { emit, results: [{ dtype, shape }] }) =>
    inDType(emit(op, [x], {}, [{ dtype: 'int32', shape }])[0], dtype);

/** Its own adds up the steps, and so drifts. */
const range: Rule = ([start, limit, delta], _, { emit }) => {
  if (isInteger(start)) return emit('Range', [start, limit, delta], { Tidx: { type: start.dtype } });
  const count = asInt32(ops.ceil(ops.abs(ops.divide(ops.subtract(limit, start), delta))));
  return ops.add(start, ops.multiply(countUpTo(count, start.dtype), delta));
};

/** Its SplitV miscounts when the first size is -1. */
const split: Rule = ([x, axis, sizes], _, { emit, results }) => {
  const attributes = { num_split: results.length };
  if (!sizes) return emit('Split', [axis, x], attributes);
  const given = asInt32(sizes);
  if (knownNumbers(given)?.includes(-1) === false) return emit('SplitV', [x, given, axis], attributes);
  const rest = ops.subtract(ops.gather(ops.shape(x), fromFirst(axis, x), 0), ops.reduceSum(ops.maximum(given, 0)));
  return emit('SplitV', [x, ops.where(ops.less(given, 0), rest, given), axis], attributes);
};

const roll: Rule = ([x, shifts, axes]) =>
  known(axes, 'axes').reduce((rolled: Value, axis, i) => {
    const length = sizeAlong(x, axis);
    const sources = ops.subtract(countUpTo(length), ops.gather(flat(asInt32(shifts)), i, 0));
    return ops.gather(rolled, ops.floorMod(sources, length), axis);
  }, x);

const reverseSequence: Rule = ([x, lengths], attributes) => {
  const rank = rankOf(x);
  const leading = [attributes.batchAxis, attributes.seqAxis].map((axis) => (Number(axis ?? 0) + rank) % rank);
  const order = [...leading, ...countTo(rank).filter((axis) => !leading.includes(axis))];
  const steps = countUpTo(sizeAlong(x, leading[1]));
  const last = ops.subtract(ops.expandDims(asInt32(lengths), 1), 1);
  const sources = ops.where(ops.lessEqual(steps, last), ops.subtract(last, steps), steps);
  return ops.transpose(ops.gather(ops.transpose(x, order), sources, 1, { batchDims: 1 }), ops.invertPermutation(order));
};

const spaceToDepth: Rule = ([x], attributes) => {
  const block = Number(attributes.blockSize);
  const [batch, height, width, depth] = countTo(4).map((axis) => sizeAlong(x, axis));
  const [rows, columns] = [height, width].map((size) => ops.floorDiv(size, block));
  const blocks = ops.reshape(x, joinShapes(ops.multiply(batch, rows), block, columns, ops.multiply(depth, block)));
  return ops.reshape(
    ops.transpose(blocks, [0, 2, 1, 3]),
    joinShapes(batch, rows, columns, ops.multiply(depth, block * block)),
  );
};

/** Its own op, run in a graph model, gives Keras's causal mask as all ones. */
const bandPart: Rule = ([x, below, above]) => {
  const offsets = ops.subtract(ops.expandDims(countUpTo(sizeAlong(x, -2)), 1), countUpTo(sizeAlong(x, -1)));
  const within = (offset: Value, count: Value): Value =>
    ops.logicalOr(ops.less(count, 0), ops.lessEqual(offset, asInt32(count)));
  return ops.where(
    ops.logicalAnd(within(offsets, below), within(ops.negative(offsets), above)),
    x,
    scalarOf(0, x.dtype),
  );
};

const MASKS = {
  beginMask: 'begin_mask',
  endMask: 'end_mask',
  ellipsisMask: 'ellipsis_mask',
  newAxisMask: 'new_axis_mask',
  shrinkAxisMask: 'shrink_axis_mask',
};

/** It loses its place when it both drops an axis and steps by more than one, so those are done in turn. */
const stridedSlice: Rule = (inputs, attributes, { emit }) => {
  const [x, begin, end, strides] = inputs;
  const masks = Object.entries(MASKS).map(([ours, theirs]) => [theirs, Number(attributes[ours] ?? 0)] as const);
  const [beginMask, endMask, ellipsisMask, newAxisMask, given] = masks.map(([, mask]) => mask);
  const dropped = given & ~newAxisMask & ~ellipsisMask;
  if (!dropped || knownNumbers(strides)?.every((step) => step === 1))
    return emit('StridedSlice', inputs, Object.fromEntries(masks));
  const count = begin.shape?.[0] ?? lacks('of unknown length');
  const isDropped = countTo(count).map((i) => ((dropped >> i) & 1) === 1);
  const whole = { beginMask: beginMask | dropped, endMask: endMask | dropped, ellipsisMask, newAxisMask };
  const stepped = ops.stridedSlice(x, begin, end, ops.where(isDropped, 1, strides), whole);
  const others = (2 ** count - 1) & ~dropped;
  const picks = { beginMask: others, endMask: others, ellipsisMask, shrinkAxisMask: dropped };
  return ops.stridedSlice(stepped, begin, end, ops.onesLike(strides), picks);
};

/** It refuses a scalar, for which these have nothing to do. */
const unlessScalar =
  (rule: Rule): Rule =>
  (inputs, ...rest) =>
    inputs[0].shape?.length === 0 ? inputs[0] : rule(inputs, ...rest);

export const movementRules = (): Rules => ({
  stopGradient: unchanged,
  ensureShape: unchanged,
  checkNumerics: unchanged,
  shape: describing('Shape'),
  size: describing('Size'),
  rank: describing('Rank'),
  broadcastShapes: native('BroadcastArgs'),
  fill: ([value, shape], _, { emit }) => emit('Fill', [flat(shape), value], { T: { type: value.dtype } }),
  zeros: filled(0, flat),
  ones: filled(1, flat),
  zerosLike: filled(0, ops.shape),
  onesLike: filled(1, ops.shape),
  range,
  linSpace: ([first, last, count]) => {
    const step = ops.divide(ops.subtract(last, first), inDType(ops.maximum(ops.subtract(count, 1), 1), first.dtype));
    return ops.add(first, ops.multiply(countUpTo(asInt32(count), first.dtype), step));
  },
  reshape: ([x, shape], _, { emit }) => emit('Reshape', [x, flat(shape)]),
  expandDims: native('ExpandDims'),
  squeeze: ([x], { axes = [] }, { emit }) => emit('Squeeze', [x], { squeeze_dims: [axes as number[]].flat() }),
  transpose: unlessScalar(([x, order], _, { emit }) =>
    emit('Transpose', [x, order ? fromFirst(order, x) : ints(countTo(rankOf(x)).reverse())]),
  ),
  broadcastTo: ([x, shape], _, { emit }) =>
    x.shape && String(knownNumbers(shape)) === String(x.shape) ? x : emit('BroadcastTo', [x, flat(shape)]),
  tile: unlessScalar(native('Tile')),
  reverse: unlessScalar(([x, axes], _, { emit }) => emit('ReverseV2', [x, flat(axes)])),
  slice: unlessScalar(native('Slice')),
  pad: unlessScalar(([x, value, paddings], _, { emit }) => emit('PadV2', [x, paddings, value])),
  mirrorPad: unlessScalar(([x, zero, paddings], { mode = 'CONSTANT' }, { emit }) =>
    mode === 'CONSTANT' ? ops.pad(x, zero, paddings) : emit('MirrorPad', [x, paddings], { mode: String(mode) }),
  ),
  concat: (inputs, _, { emit }) =>
    inputs.length === 2 ? inputs[0] : emit('ConcatV2', inputs, { N: inputs.length - 1 }),
  stack: (inputs, { axis = 0 }, { emit }) => emit('Pack', inputs, { N: inputs.length, axis: Number(axis) }),
  unstack: (inputs, { axis = 0 }, { emit, results }) =>
    emit('Unpack', inputs, { num: results.length, axis: Number(axis) }),
  split,
  stridedSlice,
  roll,
  reverseSequence,
  spaceToBatch: native('SpaceToBatchND'),
  batchToSpace: native('BatchToSpaceND'),
  spaceToDepth,
  depthToSpace: ([x], { blockSize }, { emit }) =>
    x.dtype === 'bool'
      ? lacks('of bools')
      : emit('DepthToSpace', [x], { block_size: Number(blockSize), data_format: 'NHWC' }),
  bandPart,
});
