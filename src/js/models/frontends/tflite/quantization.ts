// Between the codes of quantized tensors and the numbers that they stand for.
import type { Fail } from '../../../formats/failure.js';
import type { TensorDef } from '../../../formats/tensor-def.js';
import type { Value } from '../../../graph/dispatch/bind.js';
import * as ops from '../../../lib/ops.js';
import type { DType } from '../../../runtime/data-type.js';
import { quote, refuse } from '../../../runtime/errors.js';
import type { LiteTensor } from './file/definition.js';

/** One scale and one zero point, for a whole tensor. */
export interface Grid {
  readonly dtype: DType;
  readonly scale: number;
  readonly zeroPoint: number;
}

const RANGES: Partial<Record<DType, readonly [number, number]>> = {
  int4: [-8, 7],
  int8: [-128, 127],
  uint8: [0, 255],
  int16: [-32768, 32767],
};

/** Biases have scales too, but only the layers that read them heed those. */
export function isQuantized({ dtype, quantization }: LiteTensor): boolean {
  return quantization !== undefined && dtype in RANGES;
}

export function gridOf({ name, dtype, quantization }: LiteTensor): Grid {
  if (quantization?.scales.length !== 1 || !(dtype in RANGES)) {
    refuse('UNSUPPORTED_OP', 'loadModel', `the ${dtype} tensor ${quote(name)} must be quantized, with one scale`);
  }
  return { dtype, scale: quantization.scales[0], zeroPoint: quantization.zeroPoints[0] };
}

/** The code that is nearest to a number. */
export function codeOf(value: number, { dtype, scale, zeroPoint }: Grid): number {
  const [low, high] = RANGES[dtype] ?? [0, 0];
  const steps = Math.sign(value) * Math.round(Math.abs(value) / scale);
  return Math.min(Math.max(zeroPoint + steps, low), high);
}

const REALS: Grid = { dtype: 'float32', scale: 1, zeroPoint: 0 };

export function rescale(x: Value, from: Grid, to: Grid): Value {
  if (from.dtype === to.dtype && from.scale === to.scale && from.zeroPoint === to.zeroPoint) return x;
  const { dtype, zeroPoint } = to;
  return ops.quantizedRescale(x, { inputZeroPoints: from.zeroPoint, factors: from.scale / to.scale, dtype, zeroPoint });
}

export const toReals = (codes: Value, grid: Grid): Value => rescale(codes, grid, REALS);
export const toCodes = (reals: Value, grid: Grid): Value => rescale(reals, REALS, grid);

export function dequantize(codes: Value, tensor: LiteTensor): Value {
  const { quantization, sizes } = tensor;
  if (!quantization || (quantization.scales.length === 1 && tensor.dtype !== 'int4'))
    return toReals(codes, gridOf(tensor));
  const { scales, zeroPoints, axis } = quantization;
  const shape = sizes.map((_, i) => (i === axis ? scales.length : 1));
  const along = (values: readonly number[]): Value => ops.reshape(Float32Array.from(values), Int32Array.from(shape));
  return ops.multiply(ops.subtract(ops.cast(codes, { dtype: 'float32' }), along(zeroPoints)), along(scales));
}

/** `reals` as the file wants that tensor. */
export function quantizeAs(tensor: LiteTensor, reals: Value): Value {
  return isQuantized(tensor) && reals.dtype === 'float32' ? toCodes(reals, gridOf(tensor)) : reals;
}

/** The same constant as float32, whose data are still its codes. */
export function withRealValues(tensor: LiteTensor, fail: Fail): LiteTensor['constant'] {
  const { dtype, constant, quantization } = tensor;
  if (!constant || dtype === 'float32') return constant;
  const read = (): TensorDef => {
    const def = { ...constant.read(), dtype: 'float32' } as const;
    if (dtype === 'string') fail(`${quote(tensor.name)} holds strings, which cannot be dequantized`);
    if (!quantization || !isQuantized(tensor)) return { ...def, narrowing: { dtype } };
    const { scales, zeroPoints, axis } = quantization;
    const shape = scales.length > 1 ? [scales.length] : [];
    const scale = { dtype: 'float32', shape, data: new Uint8Array(Float32Array.from(scales).buffer) } as const;
    const offsets = new Uint8Array((dtype === 'int16' ? Int16Array : Int8Array).from(zeroPoints).buffer);
    const zeroPoint = zeroPoints.some(Boolean) ? { dtype, shape, data: offsets } : undefined;
    return { ...def, narrowing: { dtype, groups: { scale, zeroPoint, axis: scales.length > 1 ? axis : undefined } } };
  };
  return { ...constant, key: `${constant.key} ${JSON.stringify(quantization)}`, read };
}
