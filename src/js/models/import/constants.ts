// Turns the values that a file holds into tensors.

import { bind } from '../../dispatch/bind.js';
import { eagerly } from '../../dispatch/context.js';
import { knownShape } from '../../dispatch/integers.js';
import { dtypeInfo } from '../../dtypes.js';
import { formatShape } from '../../errors.js';
import { allocate } from '../../io/bytes.js';
import type { Fail } from '../../io/failure.js';
import { fromBytes } from '../../ops/creation.js';
import { publish, tidy } from '../../scope.js';
import type { Tensor } from '../../tensor.js';
import { storeStrings } from '../../values/strings.js';
import type { Narrowing, TensorDef } from '../definition.js';
import { elementCount } from '../formats/tensor-proto.js';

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
  return narrow.dtype === dtype ? narrow : (bind('cast', [narrow], { dtype }) as Tensor);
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
