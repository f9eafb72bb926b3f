// Matrix products, and what every layer with weights shares.
import type { Arg, Value } from '../../../../graph/dispatch/bind.js';
import * as ops from '../../../../lib/ops.js';
import type { Operand } from '../operand.js';
import { type Converter, type Converters, choice, flag, type Operation } from '../operation.js';
import { type Grid, gridOf, isQuantized, quantizeAs } from '../quantization.js';
import { type Activation, activate, activation, outputCodes, takesCodes } from './activations.js';

/** A layer of codes, whose filter has a scale for the whole or for each slice along `outputAxis`. */
export class IntegerLayer {
  readonly multipliers: Float32Array;
  readonly attributes;

  constructor(op: Operation, input: Grid, filter: Operand, outputAxis: number, output: Grid) {
    const { dtype, quantization } = filter.tensor;
    if (!quantization || (dtype !== 'int8' && dtype !== 'uint8' && dtype !== 'int4')) {
      throw op.fail(`weights of ${dtype} on quantized values are not supported`, 'UNSUPPORTED_OP');
    }
    const { scales, zeroPoints, axis } = quantization;
    if ((scales.length > 1 && axis !== outputAxis) || zeroPoints.some((each) => each !== zeroPoints[0])) {
      op.fail('weights must have one zero point, and one scale or one for each output', 'UNSUPPORTED_OP');
    }
    this.multipliers = Float32Array.from(scales, (scale) => (input.scale * scale) / output.scale);
    this.attributes = {
      filterType: dtype,
      filterZeroPoint: zeroPoints[0],
      inputZeroPoints: input.zeroPoint,
      dtype: output.dtype,
      zeroPoint: output.zeroPoint,
    };
  }
}

export const integerBias = (bias: Operand | undefined): Arg => bias?.value ?? 0;

/** The rest of a layer that computes in float32. */
export function finishLayer(op: Operation, sums: Value, bias: Operand | undefined, fused: Activation): Value {
  return quantizeAs(op.output(), activate(bias ? ops.add(sums, bias.bias()) : sums, fused));
}

/** The last axis of `x`, which is codes, times weights of the shape [outputs, inputs]. */
export function denseCodes(x: Value, weights: Operand, bias: Arg, layer: IntegerLayer, clamp?: number[]): Value {
  const [outputs, inputs] = weights.tensor.sizes;
  const packed = weights.prepared('packed', (codes) =>
    ops.quantizedPackFilter(ops.reshape(codes, [outputs, 1, 1, inputs])),
  );
  return ops.quantizedDense(x, [packed, layer.multipliers, bias], {
    filterShape: [1, 1, inputs, outputs],
    ...layer.attributes,
    clamp,
  });
}

/** The same in float32. */
export function denseReals(x: Value, weights: Operand): Value {
  return weights.isConstant
    ? ops.matmul(x, weights.asWeights().real([1, 0]))
    : ops.matmul(x, weights.real(), { transposeB: true });
}

const fullyConnected: Converter = (op) => {
  const { fused, keepDims } = op.options({
    fused: activation,
    format: choice('weights format', 'DEFAULT'),
    keepDims: flag,
  });
  const [[x, weights], bias] = [op.inputs(2), op.optional(2)];
  const depth = weights.isConstant ? op.sizes(1, 2)[1] : ops.gather(ops.shape(weights.value), 1, 0);
  const rowsOf = (values: Value): Value => {
    const isMatrix = values.shape?.length === 2 && values.shape[1] === depth;
    if (keepDims && values.shape?.length === 1) return ops.expandDims(values, 0);
    return keepDims || isMatrix ? values : ops.reshape(values, [-1, depth]);
  };
  const shaped = (result: Value): Value =>
    keepDims && x.value.shape?.length === 1 ? ops.squeeze(result, { axes: [0] }) : result;
  if (!takesCodes(op, 2)) return shaped(finishLayer(op, denseReals(rowsOf(x.real()), weights), bias, fused));
  op.sizes(1, 2);
  const [output, { clamp }] = outputCodes(op, fused);
  const layer = new IntegerLayer(op, gridOf(x.tensor), weights, 0, output);
  return shaped(denseCodes(rowsOf(x.value), weights, integerBias(bias), layer, clamp));
};

const batchMatmul: Converter = (op) => {
  const flips = op.options({ transposeA: flag, transposeB: flag });
  const [a, b] = op.inputs(2);
  const isAlike = [a, b].every(
    ({ tensor }) => isQuantized(tensor) && tensor.dtype === a.tensor.dtype && tensor.quantization?.scales.length === 1,
  );
  // Sums that are not requantized are those of the codes less their zero points.
  if (op.output().dtype === 'int32' && a.tensor.dtype === 'int8') {
    const inputZeroPoints = [a, b].map(({ tensor }) => tensor.quantization?.zeroPoints[0] ?? 0);
    return ops.quantizedMatmul(a.value, b.value, { ...flips, inputZeroPoints, dtype: 'int32' });
  }
  if (!isAlike || !takesCodes(op, 2)) return quantizeAs(op.output(), ops.matmul(a.real(), b.real(), flips));
  const [first, second, { dtype, scale, zeroPoint }] = [a.tensor, b.tensor, op.output()].map(gridOf);
  const terms = { inputZeroPoints: [first.zeroPoint, second.zeroPoint], factors: (first.scale * second.scale) / scale };
  return ops.quantizedMatmul(a.value, b.value, { ...flips, ...terms, dtype, zeroPoint });
};

export const productConverters = (): Converters => ({
  FULLY_CONNECTED: fullyConnected,
  BATCH_MATMUL: batchMatmul,
});
