// Stores one weight in fewer bits, and measures what that cost.
import { type ErrorSums, errorSums } from '../../api/compare.js';
import * as tf from '../../api/index.js';
import { failIn, onBehalfOf } from '../../formats/failure.js';
import { type TensorDef, tensorOf } from '../../formats/tensor-def.js';
import { type DType, dtypeInfo } from '../../runtime/dtypes.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import type { Context, WeightsWarning } from '../weights/context.js';
import type { Settings } from '../weights/options.js';
import { roundToNearest } from '../weights/steps/cast.js';
import { RangeWatch } from '../weights/steps/range-watch.js';
import { tensorSeed } from '../weights/steps/rounding.js';
import type { Compensator } from './compensation.js';
import type { LayerWeight } from './layer-weights.js';

/** `'affine'` is TensorFlow.js's uint8: one scale and one least value for a whole tensor. */
export type Narrower = Omit<Settings, 'action'> & { action: Settings['action'] | 'affine' };

export interface Narrowed {
  readonly tensor: TensorDef;
  readonly sums: ErrorSums;
  readonly warnings: readonly WeightsWarning[];
}

interface Job {
  readonly weight: LayerWeight;
  readonly settings: Narrower;
  readonly seed: [number, number] | undefined;
  readonly compensator: Compensator | undefined;
}

export function plainDef(x: Tensor): TensorDef {
  return { dtype: x.dtype, shape: x.shape, data: x.dtype === 'string' ? x.byteStrings() : x.bytes() };
}

/** Keeps the scales of `nearest`, and chooses its codes anew. */
function compensated(x: Tensor, nearest: tf.Quantized, { compensator }: Job): tf.Quantized {
  if (!compensator) return nearest;
  const { values, ...parameters } = nearest;
  const { scale, zeroPoint, ...layout } = parameters;
  const ones = tf.ones(x.shape, values.dtype);
  const scales = tf.dequantize({ values: ones, scale, ...layout });
  const zeroPoints = tf.subtract(1, tf.dequantize({ ...parameters, values: ones, scale: tf.onesLike(scale) }));
  const rounded = compensator.round(tf.cast(x, 'float32'), { dtype: values.dtype, scales, zeroPoints });
  return tf.quantize(rounded, values.dtype, parameters);
}

function quantized(x: Tensor, job: Job): TensorDef {
  const { weight, settings, seed } = job;
  const { blockSize, zeroPoint: hasZeroPoint, rounding } = settings;
  const along = settings.axis ?? (blockSize === undefined ? weight.outputs : weight.inputs);
  const options = { axis: along, blockSize, rounding, seed, symmetric: hasZeroPoint ? false : undefined };
  const { values, scale, zeroPoint, axis } = compensated(x, tf.quantize(x, settings.to as DType, options), job);
  const groups = { scale: plainDef(scale), zeroPoint: zeroPoint && plainDef(zeroPoint), axis, blockSize };
  return { ...plainDef(values), dtype: x.dtype, narrowing: { dtype: values.dtype, groups } };
}

function affine(x: Tensor, job: Job): TensorDef {
  const wide = tf.cast(x, 'float32');
  const [low, high] = [Math.min(0, tf.reduceMin(wide).item()), Math.max(0, tf.reduceMax(wide).item())];
  const scale = Math.fround((high - low) / 255) || 1;
  // Zero is one of the codes, so that it stays exact.
  const zeroPoint = Math.round(-low / scale);
  const { values } = compensated(wide, tf.quantize(wide, 'uint8', { scale, zeroPoint }), job);
  return { ...plainDef(values), dtype: x.dtype, narrowing: { dtype: 'uint8', scale, min: -zeroPoint * scale } };
}

function rounded(x: Tensor, { settings, seed, compensator }: Job): TensorDef {
  const dtype = settings.to as DType;
  let values = seed ? tf.stochasticCast(x, dtype, { seed }) : roundToNearest(x, dtype, settings.saturate);
  // It would clamp what overflows, which only `saturate` asks for.
  if (compensator && dtypeInfo(dtype).bits <= 16 && isAllFinite(tf.cast(values, 'float32'))) {
    const wide = tf.cast(x, 'float32');
    values = tf.cast(
      compensator.round(wide, { dtype, scales: tf.onesLike(wide), zeroPoints: tf.zerosLike(wide) }),
      dtype,
    );
  }
  return { ...plainDef(values), dtype: x.dtype, narrowing: { dtype } };
}

export const isAllFinite = (x: Tensor): boolean => Boolean(tf.reduceAll(tf.isFinite(x)).item());

/** Gives the reason instead, if the weight is better kept. */
export async function narrow(
  weight: LayerWeight,
  settings: Narrower,
  context: Context,
  compensator?: Compensator,
): Promise<Narrowed | string> {
  const { def, name } = weight;
  const { action, to } = settings;
  const fail = failIn(context.reject, name);
  const job = { weight, settings, compensator, seed: await tensorSeed(name, settings, context.reject) };
  return tidy(() => {
    const x = tensorOf(def, fail);
    if (action === 'dequantize')
      return def.narrowing ? { tensor: plainDef(x), sums: errorSums(x, x), warnings: [] } : 'not narrowed';
    if (storedAs(def) === to && !def.narrowing?.groups) return `already ${to}`;
    if ((settings.keepNonFinite || action === 'affine') && !isAllFinite(x)) return 'holds a NaN or an infinity';
    const tensor = onBehalfOf(fail, () => ({ cast: rounded, affine, quantize: quantized })[action](x, job));
    if (tensor.narrowing?.groups && storedBytes(tensor) >= storedBytes(def))
      return 'with its scales it would be no smaller';
    const restored = tensorOf(tensor, fail);
    const sums = errorSums(x, restored);
    if (action !== 'cast') return { tensor, sums, warnings: [] };
    const watch = new RangeWatch(to as DType);
    watch.add(x, tf.cast(restored, to as DType), sums);
    return { tensor, sums, warnings: watch.warnings(sums, context).map((warning) => ({ ...warning, tensor: name })) };
  });
}

export const storedAs = ({ dtype, narrowing }: TensorDef): DType => narrowing?.dtype ?? dtype;

/** What a tensor takes in a file, with its scales. */
export function storedBytes(def: TensorDef): number {
  const { data, narrowing } = def;
  if (!(data instanceof Uint8Array)) return data.reduce((sum, { length }) => sum + 4 + length, 0);
  const parts = [narrowing?.groups?.scale, narrowing?.groups?.zeroPoint].map((part) => (part ? storedBytes(part) : 0));
  return (dtypeInfo(storedAs(def)).bits === 4 ? Math.ceil(data.length / 2) : data.length) + parts[0] + parts[1];
}
