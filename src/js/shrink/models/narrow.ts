// Stores one weight in fewer bits, and measures what that cost.

import { type ErrorSums, errorSums } from '../../api/compare.js';
import {
  cast,
  isFinite as finite,
  quantize,
  reduceAll,
  reduceMax,
  reduceMin,
  stochasticCast,
} from '../../api/index.js';
import { failIn, onBehalfOf } from '../../formats/failure.js';
import type { TensorDef } from '../../formats/tensor-def.js';
import { tensorOf } from '../../formats/tensor-def.js';
import { type DType, dtypeInfo } from '../../runtime/dtypes.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import type { Context } from '../weights/context.js';
import type { Settings } from '../weights/options.js';
import { roundToNearest } from '../weights/steps/cast.js';
import { RangeWatch } from '../weights/steps/range-watch.js';
import { tensorSeed } from '../weights/steps/rounding.js';
import type { Reading } from './layer-weights.js';

/** `'affine'` is TensorFlow.js's uint8: one scale and one least value for a whole tensor. */
export type Narrower = Omit<Settings, 'action'> & { action: Settings['action'] | 'affine' };

export interface Narrowed {
  readonly tensor: TensorDef;
  readonly sums: ErrorSums;
}

type Seed = [number, number] | undefined;

export function plainDef(x: Tensor): TensorDef {
  return { dtype: x.dtype, shape: x.shape, data: x.dtype === 'string' ? x.byteStrings() : x.bytes() };
}

function quantized(x: Tensor, reading: Reading, settings: Narrower, seed: Seed): TensorDef {
  const { blockSize, zeroPoint: hasZeroPoint, rounding } = settings;
  const along = settings.axis ?? (blockSize === undefined ? reading.outputs : reading.inputs);
  const options = { axis: along, blockSize, rounding, seed, symmetric: hasZeroPoint ? false : undefined };
  const { values, scale, zeroPoint, axis } = quantize(x, settings.to as DType, options);
  const groups = { scale: plainDef(scale), zeroPoint: zeroPoint && plainDef(zeroPoint), axis, blockSize };
  return { ...plainDef(values), dtype: x.dtype, narrowing: { dtype: values.dtype, groups } };
}

function affine(x: Tensor): TensorDef {
  const wide = cast(x, 'float32');
  const [low, high] = [Math.min(0, reduceMin(wide).item()), Math.max(0, reduceMax(wide).item())];
  const scale = Math.fround((high - low) / 255) || 1;
  // Zero is one of the codes, so that it stays exact.
  const zeroPoint = Math.round(-low / scale);
  const { values } = quantize(wide, 'uint8', { scale, zeroPoint });
  return { ...plainDef(values), dtype: x.dtype, narrowing: { dtype: 'uint8', scale, min: -zeroPoint * scale } };
}

function rounded(x: Tensor, { to, saturate }: Narrower, seed: Seed): TensorDef {
  const dtype = to as DType;
  const values = seed ? stochasticCast(x, dtype, { seed }) : roundToNearest(x, dtype, saturate);
  return { ...plainDef(values), dtype: x.dtype, narrowing: { dtype } };
}

/** Gives the reason instead, if the weight is better kept. */
export async function narrow(
  def: TensorDef,
  name: string,
  reading: Reading,
  settings: Narrower,
  context: Context,
): Promise<Narrowed | string> {
  const { action, to } = settings;
  const fail = failIn(context.reject, name);
  const seed = await tensorSeed(name, settings, context.reject);
  return tidy(() => {
    const x = tensorOf(def, fail);
    if (action === 'dequantize') return def.narrowing ? { tensor: plainDef(x), sums: errorSums(x, x) } : 'not narrowed';
    if ((def.narrowing?.dtype ?? def.dtype) === to && !def.narrowing?.groups) return `already ${to}`;
    if ((settings.keepNonFinite || action === 'affine') && !reduceAll(finite(x)).item())
      return 'holds a NaN or an infinity';
    const tensor = onBehalfOf(fail, () => {
      if (action === 'cast') return rounded(x, settings, seed);
      return action === 'affine' ? affine(x) : quantized(x, reading, settings, seed);
    });
    const restored = tensorOf(tensor, fail);
    const sums = errorSums(x, restored);
    if (action === 'cast') {
      const watch = new RangeWatch(to as DType);
      watch.add(x, cast(restored, to as DType), sums);
      for (const warning of watch.warnings(sums, context)) context.warn({ ...warning, tensor: name });
    }
    return { tensor, sums };
  });
}

/** What a tensor takes in a file, with its scales. */
export function storedBytes({ dtype, data, narrowing }: TensorDef): number {
  if (!(data instanceof Uint8Array)) return data.reduce((sum, { length }) => sum + 4 + length, 0);
  const parts = [narrowing?.groups?.scale, narrowing?.groups?.zeroPoint].map((part) => (part ? storedBytes(part) : 0));
  return (
    (dtypeInfo(narrowing?.dtype ?? dtype).bits === 4 ? Math.ceil(data.length / 2) : data.length) + parts[0] + parts[1]
  );
}
