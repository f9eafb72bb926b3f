// The values that a file holds, and their conversion to tensors.

import { fromBytes } from '../api/creation.js';
import { bind } from '../graph/dispatch/bind.js';
import { eagerly } from '../graph/dispatch/context.js';
import { knownShape } from '../graph/dispatch/integers.js';
import * as ops from '../lib/ops.js';
import type { DType } from '../runtime/data-type.js';
import { dtypeInfo } from '../runtime/dtypes.js';
import { formatShape } from '../runtime/errors.js';
import { publish, tidy } from '../runtime/scope.js';
import type { Tensor } from '../runtime/tensor.js';
import { storeStrings } from '../runtime/values/strings.js';
import { allocate } from './bytes.js';
import type { Fail } from './failure.js';

/** Sizes, with `null` for one that is not known; or `null` if even the rank is not. */
export type ShapeDef = readonly (number | null)[] | null;

/** How TensorFlow.js narrows a weight. With a `scale`, a code stands for `code * scale + min`; else for itself. */
export interface Narrowing {
  readonly dtype: DType;
  readonly scale?: number;
  readonly min?: number;
  /** In place of those two, in a model that this package has quantized: the arguments of `dequantize`. */
  readonly groups?: {
    readonly scale: TensorDef;
    readonly zeroPoint?: TensorDef;
    readonly axis?: number;
    readonly blockSize?: number;
  };
}

/** The values of a constant or a variable, as the file holds them. */
export interface TensorDef {
  readonly dtype: DType;
  readonly shape: readonly number[];
  /**
   * Little-endian storage, or the bytes of each string. If there are fewer elements than the shape has, the last is
   * repeated; none at all means zeros.
   */
  readonly data: Uint8Array | readonly Uint8Array[];
  /** Set if `data` holds narrower codes than `dtype`. */
  readonly narrowing?: Narrowing;
}

export function elementCount(shape: readonly number[]): number {
  return shape.includes(0) ? 0 : shape.reduce((product, size) => product * size, 1);
}

/** What a string costs besides its bytes, while it is imported. */
const STRING_OVERHEAD = 32;

const widthOf = ({ dtype, narrowing }: TensorDef): number => dtypeInfo(narrowing?.dtype ?? dtype).bytes;

/** How many elements the file spells out. */
export function storedCount(def: TensorDef): number {
  return def.data instanceof Uint8Array ? def.data.length / widthOf(def) : def.data.length;
}

/** The bytes that repeating its last value adds. */
export function expandedBytes(def: TensorDef): number {
  const width = def.data instanceof Uint8Array ? widthOf(def) : STRING_OVERHEAD + (def.data.at(-1)?.length ?? 0);
  return Math.max(0, elementCount(def.shape) - storedCount(def)) * width;
}

function repeatLast(data: Uint8Array, width: number, length: number, fail: Fail): Uint8Array {
  if (data.length >= length) return data.subarray(0, length);
  const whole = allocate(length, fail);
  whole.set(data);
  const start = data.length - width;
  for (let end = data.length; start >= 0 && end < length; end += end - start) whole.copyWithin(end, start, end);
  return whole;
}

/** In double precision and then rounded, as TensorFlow.js does it. */
function rescale(
  codes: Uint8Array,
  { dtype, scale = 1, min = 0 }: Narrowing,
  toIntegers: boolean,
): Float32Array | Int32Array {
  const width = dtype === 'uint16' ? 2 : 1;
  const values = new (toIntegers ? Int32Array : Float32Array)(codes.length / width);
  for (let i = 0; i < values.length; i++) {
    const value = (width === 1 ? codes[i] : codes[2 * i] | (codes[2 * i + 1] << 8)) * scale + min;
    values[i] = toIntegers ? Math.round(value) : value;
  }
  return values;
}

function decodeNumbers(def: TensorDef, data: Uint8Array, fail: Fail): Tensor {
  const { dtype, shape, narrowing } = def;
  const bytes = repeatLast(data, widthOf(def), widthOf(def) * elementCount(shape), fail);
  if (!narrowing) return fromBytes(bytes, dtype, shape);
  if (narrowing.groups) {
    const { scale, zeroPoint, axis, blockSize } = narrowing.groups;
    const parameters = (zeroPoint ? [scale, zeroPoint] : [scale]).map((part) => tensorOf(part, fail));
    const attributes = { dtype, axis, blockSize, hasZeroPoint: zeroPoint !== undefined };
    return bind('dequantize', [fromBytes(bytes, narrowing.dtype, shape), ...parameters], attributes) as Tensor;
  }
  const toIntegers = dtypeInfo(dtype).kind !== 'float';
  const narrow =
    narrowing.scale === undefined
      ? fromBytes(bytes, narrowing.dtype, shape)
      : fromBytes(rescale(bytes, narrowing, toIntegers), toIntegers ? 'int32' : 'float32', shape);
  return narrow.dtype === dtype ? narrow : (ops.cast(narrow, { dtype }) as Tensor);
}

/** An eager tensor, even inside a graph. The caller bounds {@link expandedBytes} first. */
export function tensorOf(def: TensorDef, fail: Fail): Tensor {
  const { dtype, data } = def;
  const shape = knownShape('constant', def.shape);
  if (dtypeInfo(dtype).kind !== 'other') return eagerly(() => tidy(() => decodeNumbers(def, data as Uint8Array, fail)));
  if (dtype !== 'string' || data instanceof Uint8Array) {
    return fail(`a constant of ${dtype} ${formatShape(shape)} in this encoding`, 'UNSUPPORTED_OP');
  }
  const last = data.at(-1) ?? new Uint8Array();
  const strings = Array.from({ length: elementCount(shape) }, (_, i) => data[i] ?? last);
  return publish(storeStrings('constant', strings, shape));
}
