// Filters are [outputs, height, width, inputs], and depthwise ones [1, height, width, outputs].

import { CheckedBytes } from '../../../../formats/flatbuffer.js';
import type { Arg, Value } from '../../../../graph/dispatch/bind.js';
import * as ops from '../../../../lib/ops.js';
import { sizeAlong } from '../../../../lib/scalars.js';
import type { VolumeGeometry } from '../../../../lib/volumes.js';
import { conv3d, conv3dTranspose } from '../../../../lib/volumes.js';
import type { Operand } from '../operand.js';
import { type Converter, type Converters, dilation, int, type Operation, padding, skipped } from '../operation.js';
import { gridOf } from '../quantization.js';
import { activation, outputCodes, takesCodes } from './activations.js';
import { finishLayer, IntegerLayer, integerBias } from './products.js';

/** The depthwise kernel sums no more in 32 bits. */
const MOST_DEPTHWISE_TAPS = 256;

const STEPS = { padding, strideX: int, strideY: int };
const DILATIONS = { dilationX: dilation, dilationY: dilation };

interface Steps {
  readonly padding: 'SAME' | 'VALID';
  readonly strideX: number;
  readonly strideY: number;
  readonly dilationX?: number;
  readonly dilationY?: number;
}

const windowOf = ({ padding, strideX, strideY, dilationX = 1, dilationY = 1 }: Steps) => ({
  padding,
  strides: [strideY, strideX],
  dilations: [dilationY, dilationX],
});

const convolution: Converter = (op) => {
  const { fused, ...steps } = op.options({ ...STEPS, fused: activation, ...DILATIONS });
  const [[x, filter], bias] = [op.inputs(2), op.optional(2)];
  if (!takesCodes(op, 2))
    return finishLayer(op, ops.conv2d(x.real(), filter.asWeights().real([1, 2, 3, 0]), windowOf(steps)), bias, fused);
  const [outputs, height, width, depth] = op.sizes(1, 4);
  const groups = Math.ceil((x.value.shape?.[3] ?? op.sizes(0, 4)[3]) / depth);
  const [output, { clamp }] = outputCodes(op, fused);
  const { multipliers, attributes } = new IntegerLayer(op, gridOf(x.tensor), filter, 0, output);
  const packed = filter.prepared(`packed ${groups}`, (codes) => ops.quantizedPackFilter(codes, { groups }));
  const filterShape = [height, width, depth, outputs];
  return ops.quantizedConv2d(x.value, [packed, multipliers, integerBias(bias)], {
    ...windowOf(steps),
    ...attributes,
    filterShape,
    clamp,
  });
};

const depthwise: Converter = (op) => {
  const { fused, ...steps } = op.options({ ...STEPS, multiplier: skipped, fused: activation, ...DILATIONS });
  const [[x, filter], bias] = [op.inputs(2), op.optional(2)];
  const [, height, width, outputs] = op.sizes(1, 4);
  const groups = x.value.shape?.[3] ?? op.sizes(0, 4)[3];
  if (!takesCodes(op, 2)) {
    const taps = ops.reshape(filter.real(), [height, width, groups, -1]);
    return finishLayer(op, ops.conv2d(x.real(), taps, { ...windowOf(steps), depthwise: true }), bias, fused);
  }
  const [output, { clamp }] = outputCodes(op, fused);
  const { multipliers, attributes } = new IntegerLayer(op, gridOf(x.tensor), filter, 3, output);
  const { filterZeroPoint } = attributes;
  // With one input channel, it is a plain convolution.
  const isGrouped = groups === 1 || height * width > MOST_DEPTHWISE_TAPS;
  const packed = filter.prepared(`depthwise ${groups} ${filterZeroPoint}`, (codes) =>
    isGrouped
      ? ops.quantizedPackFilter(ops.transpose(codes, [3, 1, 2, 0]), { groups })
      : ops.quantizedPackDepthwise(ops.squeeze(codes, { axes: [0] }), { filterZeroPoint }),
  );
  const settings = { ...windowOf(steps), ...attributes, filterShape: [height, width, 1, outputs], clamp };
  return (isGrouped ? ops.quantizedConv2d : ops.quantizedDepthwise)(
    x.value,
    [packed, multipliers, integerBias(bias)],
    settings,
  );
};

function transposeReals(x: Operand, filter: Operand, shape: Arg, steps: Steps): Value {
  return ops.conv2dInputGradient(x.real(), filter.real([1, 2, 0, 3]), shape, windowOf(steps));
}

/**
 * Each position within a stride is reached by taps of its own. So a plain convolution gives all of those positions as
 * channels, which are then spread out and cropped.
 */
const transposedConvolution: Converter = (op) => {
  const { fused, ...steps } = op.options({ ...STEPS, fused: activation });
  const [[shape, filter, x], bias] = [op.inputs(3), op.optional(3)];
  if (x.tensor.dtype === 'float32') return finishLayer(op, transposeReals(x, filter, shape.value, steps), bias, fused);
  const [outputs, height, width, depth] = op.sizes(1, 4);
  const { strideY, strideX } = steps;
  if (Math.min(strideY, strideX) < 1) op.fail('its strides must be positive');
  const [down, across] = [Math.ceil(height / strideY), Math.ceil(width / strideX)];
  const [output, { clamp }] = outputCodes(op, fused);
  const { multipliers, attributes } = new IntegerLayer(op, gridOf(x.tensor), filter, 0, output);
  const packed = filter.prepared(`transposed ${strideY} ${strideX} ${attributes.filterZeroPoint}`, (codes) => {
    const zero = ops.cast(attributes.filterZeroPoint, { dtype: codes.type });
    const whole = ops.pad(codes, zero, [
      [0, 0],
      [0, down * strideY - height],
      [0, across * strideX - width],
      [0, 0],
    ]);
    const taps = ops.reverse(ops.reshape(whole, [outputs, down, strideY, across, strideX, depth]), [1, 3]);
    return ops.quantizedPackFilter(ops.reshape(ops.transpose(taps, [2, 4, 0, 1, 3, 5]), [-1, down, across, depth]));
  });
  const repeated = (terms: Arg): Value => ops.reshape(ops.broadcastTo(terms, [strideY, strideX, outputs]), [-1]);
  // A VALID output may end with positions that no tap reaches.
  const extra = steps.padding === 'VALID' ? 0 : 1;
  const phases = ops.quantizedConv2d(x.value, [packed, repeated(multipliers), repeated(integerBias(bias))], {
    ...attributes,
    clamp,
    filterShape: [down, across, depth, strideY * strideX * outputs],
    padding: 'EXPLICIT',
    explicitPadding: [down - 1, down - extra, across - 1, across - extra],
  });
  const [batch, rows, columns] = [0, 1, 2].map((axis) => sizeAlong(phases, axis));
  const spread = ops.transpose(
    ops.reshape(phases, [batch, rows, columns, strideY, strideX * outputs]),
    [0, 1, 3, 2, 4],
  );
  const whole = ops.reshape(spread, [batch, ops.multiply(rows, strideY), ops.multiply(columns, strideX), outputs]);
  const reach = ops.add(ops.multiply(ops.subtract(ops.shape(x.value), 1), [0, strideY, strideX, 0]), [
    0,
    height,
    width,
    0,
  ]);
  const cropped = ops.floorDiv(ops.maximum(ops.subtract(reach, shape.value), 0), 2);
  return ops.slice(whole, steps.padding === 'SAME' ? cropped : [0, 0, 0, 0], shape.value);
};

/** MediaPipe's op. Its options are a C struct of the padding, where SAME is 1, and the strides. */
export function transposedWithBias(op: Operation): Value {
  const struct = new CheckedBytes(op.operator.customOptions, op.fail);
  const [kind, strideX, strideY] = [0, 4, 8].map((at) => struct.scalar('int32', at));
  const [x, filter, bias] = op.inputs(3);
  const [outputs, height, width] = op.sizes(1, 4);
  const padding = kind === 1 ? 'SAME' : 'VALID';
  const sizeOf = (axis: number, taps: number, stride: number): Value =>
    ops.add(ops.multiply(sizeAlong(x.value, axis), stride), padding === 'SAME' ? 0 : taps - stride);
  const shape = [sizeAlong(x.value, 0), sizeOf(1, height, strideY), sizeOf(2, width, strideX), outputs];
  return finishLayer(op, transposeReals(x, filter, shape, { padding, strideX, strideY }), bias, 'NONE');
}

const VOLUME = {
  padding,
  strideZ: int,
  strideX: int,
  strideY: int,
  fused: activation,
  dilationZ: dilation,
  ...DILATIONS,
};

/** The filters of these two are as TensorFlow has them. */
function volumeLayer(op: Operation, bias: Operand | undefined, convolve: (geometry: VolumeGeometry) => Value): Value {
  const { strideZ, dilationZ, fused, ...steps } = op.options(VOLUME);
  const { padding, strides, dilations } = windowOf(steps);
  return finishLayer(
    op,
    convolve({ padding, strides: [strideZ, ...strides], dilations: [dilationZ, ...dilations] }),
    bias,
    fused,
  );
}

export const convolutionConverters = (): Converters => ({
  CONV_2D: convolution,
  DEPTHWISE_CONV_2D: depthwise,
  TRANSPOSE_CONV: transposedConvolution,
  CONV_3D: (op) =>
    volumeLayer(op, op.optional(2), (geometry) => conv3d(op.input(0).real(), op.input(1).real(), geometry)),
  CONV_3D_TRANSPOSE: (op) =>
    volumeLayer(op, op.optional(3), (geometry) =>
      conv3dTranspose(op.input(2).real(), op.input(1).real(), op.input(0).value, geometry),
    ),
});
