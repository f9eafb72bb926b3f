import { bind, type Value } from '../../../../../graph/dispatch/bind.js';
import * as ops from '../../../../../lib/ops.js';
import type { OpName } from '../../../../../runtime/core/op-table.js';
import type { Converter, Converters } from '../converter.js';

const zeroFor = (x: Value): Value => ops.zeros(new Int32Array(0), { dtype: x.type });

const asVector = (x: Value): Value => (x.shape?.length === 1 ? x : ops.ensureShape(x, { shape: [-1] }));

function inAnyLayout(op: OpName): Converter {
  return ([x], attrs) => {
    const layout = attrs.text('data_format');
    const move = (input: Value): Value => bind(op, [input], { blockSize: attrs.int('block_size') });
    if (layout === 'NHWC') return move(x);
    if (layout !== 'NCHW') attrs.fail(`the layout ${layout} is only for GPUs`, 'UNSUPPORTED_OP');
    return ops.transpose(move(ops.transpose(x, [0, 2, 3, 1])), [0, 3, 1, 2]);
  };
}

export const movementConverters = (): Converters => ({
  Reshape: ([x, shape]) => ops.reshape(x, shape),
  Squeeze: ([x], attrs) => ops.squeeze(x, { axes: attrs.ints('squeeze_dims') }),
  ExpandDims: ([x, axis]) => ops.expandDims(x, axis),
  Transpose: ([x, order]) => ops.transpose(x, order),
  ConjugateTranspose: ([x, perm]) => ops.transpose(x.type.info.kind === 'complex' ? ops.conj(x) : x, perm),
  Slice: ([x, begin, size]) => ops.slice(x, asVector(begin), asVector(size)),
  StridedSlice: ([x, begin, end, strides], attrs) =>
    ops.stridedSlice(x, begin, end, strides, {
      beginMask: attrs.int('begin_mask'),
      endMask: attrs.int('end_mask'),
      ellipsisMask: attrs.int('ellipsis_mask'),
      newAxisMask: attrs.int('new_axis_mask'),
      shrinkAxisMask: attrs.int('shrink_axis_mask'),
    }),
  Concat: ([axis, ...parts]) => ops.concat(parts, axis),
  ConcatV2: (inputs) => bind('concat', inputs),
  Pack: (parts, attrs) => ops.stack(parts, { axis: attrs.int('axis') }),
  Unpack: ([x], attrs) =>
    attrs.int('num') === 0 ? [] : ops.unstack(x, { count: attrs.int('num'), axis: attrs.int('axis') }),
  Split: ([axis, x], attrs) => ops.split(x, axis, undefined, { count: attrs.int('num_split') }),
  SplitV: ([x, sizes, axis], attrs) => ops.split(x, axis, sizes, { count: attrs.int('num_split') }),
  Tile: ([x, multiples]) => ops.tile(x, multiples),
  BroadcastTo: ([x, shape]) => ops.broadcastTo(x, shape),
  Pad: ([x, paddings]) => ops.pad(x, zeroFor(x), paddings),
  PadV2: ([x, paddings, value]) => ops.pad(x, value, paddings),
  MirrorPad: ([x, paddings], attrs) => ops.mirrorPad(x, zeroFor(x), paddings, { mode: attrs.choice('mode') }),
  ReverseV2: ([x, axes]) => ops.reverse(x, axes),
  ReverseSequence: ([x, lengths], attrs) =>
    ops.reverseSequence(x, lengths, { seqAxis: attrs.int('seq_dim'), batchAxis: attrs.int('batch_dim') }),
  Roll: ([x, shifts, axes]) => ops.roll(x, shifts, axes),
  DepthToSpace: inAnyLayout('depthToSpace'),
  SpaceToDepth: inAnyLayout('spaceToDepth'),
  SpaceToBatchND: ([x, block, paddings]) => ops.spaceToBatch(x, block, paddings),
  BatchToSpaceND: ([x, block, crops]) => ops.batchToSpace(x, block, crops),
});
