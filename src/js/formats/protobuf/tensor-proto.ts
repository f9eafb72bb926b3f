import type { DType } from '../../runtime/data-type.js';
import { dtypeInfo } from '../../runtime/dtypes.js';
import { formatShape } from '../../runtime/errors.js';
import type { Fail } from '../failure.js';
import type { ShapeDef, TensorDef } from '../tensor-def.js';
import { elementCount } from '../tensor-def.js';
import { dtypeOfEnum } from './enum.js';
import type { Message } from './message.js';

/** The fields of TensorFlow's `TensorProto`. */
const TENSOR = { dtype: 1, shape: 2, content: 4, integers: 7, strings: 8, halves: 13, float8s: 18 };
const FLOAT_FIELDS: Partial<Record<DType, number>> = { float32: 5, float64: 6, complex64: 9, complex128: 12 };
const INTEGER_FIELDS: Partial<Record<DType, number>> = { int64: 10, bool: 11, uint32: 16, uint64: 17 };

/** A `TensorShapeProto`. */
export function readShape(message: Message): ShapeDef {
  if (message.int(3)) return null;
  return message.messages(2).map((dim) => {
    const size = dim.int(1);
    return size < 0 ? null : size;
  });
}

export function checkKnownShape(shape: ShapeDef, fail: Fail): readonly number[] {
  if (shape?.every((size) => Number.isSafeInteger(size))) return shape as readonly number[];
  return fail(`a stored tensor has the shape ${formatShape(shape)}`);
}

/** The values that are listed one by one, which may be fewer than the shape has. */
function listedValues(message: Message, dtype: DType): Uint8Array {
  const { kind, bytes } = dtypeInfo(dtype);
  const floats = FLOAT_FIELDS[dtype];
  if (floats) return message.fixedStorage(floats, kind === 'complex' ? bytes / 2 : bytes);
  if (kind !== 'float') return message.integerStorage(INTEGER_FIELDS[dtype] ?? TENSOR.integers, bytes);
  // Both 16-bit floats are listed as their bits.
  return bytes === 2 ? message.integerStorage(TENSOR.halves, 2) : message.bytes(TENSOR.float8s);
}

/** A `TensorProto`. Nothing is expanded, and dense contents are not copied. */
export function readTensor(message: Message): TensorDef {
  const { fail } = message;
  const dtype = dtypeOfEnum(message.int(TENSOR.dtype), fail);
  const shape = checkKnownShape(readShape(message.message(TENSOR.shape)), fail);
  const content = message.bytes(TENSOR.content);
  const { kind, bytes } = dtypeInfo(dtype);
  if (kind === 'other') {
    return { dtype, shape, data: content.length > 0 ? content : message.byteStrings(TENSOR.strings) };
  }
  if (content.length === 0) return { dtype, shape, data: listedValues(message, dtype) };
  if (content.length !== bytes * elementCount(shape)) {
    fail(`a ${dtype} constant of shape ${formatShape(shape)} has ${content.length} bytes`);
  }
  return { dtype, shape, data: content };
}
