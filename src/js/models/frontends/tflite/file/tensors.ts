import { unpackNibbles } from '../../../../formats/bytes.js';
import { type Fail, failIn } from '../../../../formats/failure.js';
import { CheckedBytes, type Table } from '../../../../formats/flatbuffer.js';
import { elementCount, type TensorDef } from '../../../../formats/tensor-def.js';
import { MAX_RANK } from '../../../../runtime/core/channel.js';
import type { DType } from '../../../../runtime/data-type.js';
import { dtypeInfo } from '../../../../runtime/dtypes.js';
import { formatShape } from '../../../../runtime/errors.js';
import type { LiteQuantization, LiteTensor } from './definition.js';
import { densify } from './sparsity.js';

/** In the order of the TensorType enum. */
const DTYPES =
  `float32 float16 int32 uint8 int64 string bool int16 complex64 int8 float64 complex128 uint64 resource variant
uint32 uint16 int4 bfloat16`.split(/\s/) as DType[];

function readQuantization(
  table: Table | undefined,
  sizes: readonly number[],
  fail: Fail,
): LiteQuantization | undefined {
  if (table?.has(5)) fail('its custom or blockwise quantization is not supported', 'UNSUPPORTED_OP');
  const scales = table?.scalars(2, 'float32') ?? [];
  if (!table || scales.every((scale) => scale === 0)) return undefined;
  if (!scales.every((scale) => scale >= 0 && scale < Infinity)) fail('a scale is negative or not finite');
  const given = table.scalars(3, 'int64');
  if (given.length > 1 && given.length !== scales.length)
    fail(`it has ${scales.length} scales and ${given.length} zero points`);
  // Some files give a bias the axis of its filter.
  const axis = sizes.length === 1 ? 0 : table.scalar(6, 'int32');
  if (scales.length > 1 && sizes[axis] !== scales.length) {
    fail(`it has ${scales.length} scales for axis ${axis} of the shape ${formatShape(sizes)}`);
  }
  return { scales, zeroPoints: scales.map((_, i) => given[i] ?? given[0] ?? 0), axis };
}

/** A count, an offset for each string and one for the end, and then the bytes. */
function readStrings(bytes: Uint8Array, count: number, fail: Fail): Uint8Array[] {
  const file = new CheckedBytes(bytes, fail);
  if (file.scalar('int32', 0) !== count) fail(`it does not hold the ${count} strings of its shape`);
  const strings: Uint8Array[] = [];
  for (let i = 1; i <= count; i++) {
    const start = file.scalar('int32', 4 * i);
    strings.push(file.range(start, file.scalar('int32', 4 * i + 4) - start));
  }
  return strings;
}

function readValues(
  stored: Uint8Array,
  dtype: DType,
  shape: number[],
  sparsity: Table | undefined,
  fail: Fail,
): TensorDef {
  const count = elementCount(shape);
  if (dtype === 'string') return { dtype, shape, data: count === 0 ? [] : readStrings(stored, count, fail) };
  const { kind, bytes: width } = dtypeInfo(dtype);
  if (kind === 'other') fail(`a constant of ${dtype} is not supported`, 'UNSUPPORTED_OP');
  const elements = dtype === 'int4' ? unpackNibbles(stored, fail) : stored;
  const data = sparsity ? densify(elements, width, shape, sparsity, fail) : elements;
  if (data.length < count * width) fail(`it has ${stored.length} bytes, too few for ${dtype} ${formatShape(shape)}`);
  return { dtype, shape, data: data.subarray(0, count * width) };
}

export function readTensor(tensor: Table, bufferAt: (index: number) => Uint8Array, failInFile: Fail): LiteTensor {
  const name = tensor.text(3);
  const fail = failIn(failInFile, name);
  const type = tensor.scalar(1, 'uint8');
  const dtype = DTYPES[type] ?? fail(`its type, ${type}, is not supported`, 'UNSUPPORTED_OP');
  const [sizes, signature] = [0, 7].map((field) => tensor.scalars(field, 'int32'));
  if (Math.max(sizes.length, signature.length) > MAX_RANK) fail(`it has more than ${MAX_RANK} axes`, 'LIMIT_EXCEEDED');
  const shape = (signature.length > 0 ? signature : sizes).map((size) => (size < 0 ? null : size));
  const buffer = tensor.scalar(2, 'uint32');
  const [stored, sparsity] = [bufferAt(buffer), tensor.table(6)];
  // An empty tensor needs no buffer. If an op writes it, that counts instead.
  const isConstant = stored.length > 0 || sparsity !== undefined || sizes.includes(0);
  if (isConstant && sizes.some((size) => size < 0)) fail(`a constant cannot have the shape ${formatShape(sizes)}`);
  const key = `${buffer} ${dtype} ${sizes} ${sparsity ? name : ''}`;
  return {
    name,
    dtype,
    shape,
    sizes: sizes.map((size) => (size < 0 ? 1 : size)),
    quantization: readQuantization(tensor.table(4), sizes, fail),
    isVariable: tensor.scalar(5, 'uint8') !== 0,
    constant: isConstant ? { key, stored, read: () => readValues(stored, dtype, sizes, sparsity, fail) } : undefined,
  };
}
