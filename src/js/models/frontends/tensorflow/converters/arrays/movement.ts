import { bind, bindAll, type Value } from '../../../../../graph/dispatch/bind.js';
import type { Converter, Converters } from '../converter.js';

const zeroFor = (x: Value): Value => bind('zeros', [new Int32Array(0)], { dtype: x.type });

const asVector = (x: Value): Value => (x.shape?.length === 1 ? x : bind('ensureShape', [x], { shape: [-1] }));

function inAnyLayout(op: string): Converter {
  return ([x], attrs) => {
    const layout = attrs.text('data_format');
    const move = (input: Value): Value => bind(op, [input], { blockSize: attrs.int('block_size') });
    if (layout === 'NHWC') return move(x);
    if (layout !== 'NCHW') attrs.fail(`the layout ${layout} is only for GPUs`, 'UNSUPPORTED_OP');
    return bind('transpose', [move(bind('transpose', [x, [0, 2, 3, 1]])), [0, 3, 1, 2]]);
  };
}

export const movementConverters = (): Converters => ({
  Reshape: (inputs) => bind('reshape', inputs),
  Squeeze: (inputs, attrs) => bind('squeeze', inputs, { axes: attrs.ints('squeeze_dims') }),
  ExpandDims: (inputs) => bind('expandDims', inputs),
  Transpose: (inputs) => bind('transpose', inputs),
  ConjugateTranspose: ([x, perm]) => bind('transpose', [x.type.info.kind === 'complex' ? bind('conj', [x]) : x, perm]),
  Slice: ([x, begin, size]) => bind('slice', [x, asVector(begin), asVector(size)]),
  StridedSlice: (inputs, attrs) =>
    bind('stridedSlice', inputs, {
      beginMask: attrs.int('begin_mask'),
      endMask: attrs.int('end_mask'),
      ellipsisMask: attrs.int('ellipsis_mask'),
      newAxisMask: attrs.int('new_axis_mask'),
      shrinkAxisMask: attrs.int('shrink_axis_mask'),
    }),
  Concat: ([axis, ...parts]) => bind('concat', [...parts, axis]),
  ConcatV2: (inputs) => bind('concat', inputs),
  Pack: (parts, attrs) => bind('stack', parts, { axis: attrs.int('axis') }),
  Unpack: (inputs, attrs) =>
    attrs.int('num') === 0 ? [] : bindAll('unstack', inputs, { count: attrs.int('num'), axis: attrs.int('axis') }),
  Split: ([axis, x], attrs) => bindAll('split', [x, axis], { count: attrs.int('num_split') }),
  SplitV: ([x, sizes, axis], attrs) => bindAll('split', [x, axis, sizes], { count: attrs.int('num_split') }),
  Tile: (inputs) => bind('tile', inputs),
  BroadcastTo: (inputs) => bind('broadcastTo', inputs),
  Pad: ([x, paddings]) => bind('pad', [x, zeroFor(x), paddings]),
  PadV2: ([x, paddings, value]) => bind('pad', [x, value, paddings]),
  MirrorPad: ([x, paddings], attrs) => bind('mirrorPad', [x, zeroFor(x), paddings], { mode: attrs.text('mode') }),
  ReverseV2: (inputs) => bind('reverse', inputs),
  ReverseSequence: (inputs, attrs) =>
    bind('reverseSequence', inputs, { seqAxis: attrs.int('seq_dim'), batchAxis: attrs.int('batch_dim') }),
  Roll: (inputs) => bind('roll', inputs),
  DepthToSpace: inAnyLayout('depthToSpace'),
  SpaceToDepth: inAnyLayout('spaceToDepth'),
  SpaceToBatchND: (inputs) => bind('spaceToBatch', inputs),
  BatchToSpaceND: (inputs) => bind('batchToSpace', inputs),
});
