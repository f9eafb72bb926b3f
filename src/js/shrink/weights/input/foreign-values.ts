// Applies other tools' scales, which may be shared by blocks along several axes at once.

import { cast, fromBytes } from '../../../api/index.js';
import { widenExponents } from '../../../formats/safetensors/safetensors.js';
import { sizeOf } from '../../../runtime/core/stored.js';
import { type DType, dtypeInfo } from '../../../runtime/dtypes.js';
import { tidy } from '../../../runtime/scope.js';
import { indicesOf, type Range } from '../pieces.js';

import { nibbleReader, type ReadElements, type StoredTensor } from './stored-tensor.js';

export type ForeignParts = Partial<Record<'zeroPoint' | 'factor' | 'divisor' | 'shape', StoredTensor>> & {
  values: StoredTensor;
  scale: StoredTensor;
};

/** The side of a block in transformers and DeepSeek. */
const USUAL_BLOCK = 128;

/** Values as they are before scaling. `offset` is the stored number that stands for zero. */
interface Codes {
  dtype: DType;
  shape: readonly number[];
  read: ReadElements;
  offset: number;
}

async function readFloats({ dtype, read }: Pick<Codes, 'dtype' | 'read'>, range: Range): Promise<Float32Array> {
  const bytes = await read(range);
  return tidy(() => cast(fromBytes(bytes, dtype, [range.count]), 'float32').data<Float32Array>());
}

/** MXFP4 stores its scales as bare exponents, in F8_E8M0 or U8. */
async function readScales(scale: StoredTensor, range: Range): Promise<Float32Array> {
  if (scale.dtype !== 'uint8') return readFloats(scale, range);
  return new Float32Array(widenExponents(await scale.read(range)).buffer);
}

/** Reads the bytes of an int32 tensor. */
function wordBytes({ read }: StoredTensor): ReadElements {
  return async ({ start, count }) => {
    const skipped = start % 4;
    const words = await read({ start: (start - skipped) / 4, count: Math.ceil((skipped + count) / 4) });
    return words.subarray(skipped, skipped + count);
  };
}

/** compressed-tensors packs signed values into int32 words from the low bits up, shifted to be unsigned. */
async function packedIntegers(values: StoredTensor, shapeTensor: StoredTensor): Promise<Codes | undefined> {
  const rank = values.shape.length;
  if (shapeTensor.opaque || sizeOf(shapeTensor.shape) !== rank) return undefined;
  const shape = [...(await readFloats(shapeTensor, { start: 0, count: rank }))];
  const bits = (32 * values.shape[rank - 1]) / shape[rank - 1];
  if (shape.slice(0, -1).some((size, axis) => size !== values.shape[axis])) return undefined;
  if (bits === 8) return { dtype: 'uint8', shape, read: wordBytes(values), offset: 128 };
  return bits === 4
    ? { dtype: 'uint4', shape, read: nibbleReader(wordBytes(values), values.fail), offset: 8 }
    : undefined;
}

async function codesOf(name: string, parts: ForeignParts): Promise<Codes | undefined> {
  const { values, scale, zeroPoint, shape } = parts;
  // Packed zero points run along another axis than their values.
  if (values.dtype === 'int32') return shape && !zeroPoint ? packedIntegers(values, shape) : undefined;
  if (dtypeInfo(values.dtype).bits > 8) return undefined;
  if (values.dtype === 'uint8' && dtypeInfo(scale.dtype).bits === 8 && values.shape.length > 0) {
    // NVFP4 and MXFP4.
    const unpacked = values.shape.map((size, axis) => (axis === values.shape.length - 1 ? 2 * size : size));
    return { dtype: 'float4_e2m1fn', shape: unpacked, read: nibbleReader(values.read, values.fail), offset: 0 };
  }
  // Other bytes with no zero point are packed in some way that their names do not tell, as BitNet's are.
  const isPlain = name === values.name && (values.dtype !== 'uint8' || zeroPoint);
  return isPlain ? { ...values, offset: 0 } : undefined;
}

/** Files do not hold their block size. The usual one is taken if it fits, then an even split, then a power of two. */
function blockLength(size: number, blocks: number): number | undefined {
  return [USUAL_BLOCK, size / blocks, 2 ** Math.ceil(Math.log2(size / blocks))].find(
    (length) => Number.isInteger(length) && Math.ceil(size / length) === blocks,
  );
}

/** How many scales lie along each axis. One scale may have any rank, and a vector runs along the first axis. */
function scaleCounts(scale: readonly number[], shape: readonly number[]): readonly number[] | undefined {
  if (sizeOf(scale) === 1) return shape.map(() => 1);
  if (scale.length === shape.length) return scale;
  return scale.length === 1 && scale[0] === shape[0] ? shape.map((size, axis) => (axis ? 1 : size)) : undefined;
}

function scaledReader(codes: Codes, parts: ForeignParts, counts: readonly number[], blocks: number[]): ReadElements {
  const { scale, zeroPoint, factor, divisor } = parts;
  const { shape, offset } = codes;
  const [rowLength, rowScales, block] = [shape, counts, blocks].map((sizes) => sizes.at(-1) ?? 1);
  const firstScaleOf = (row: number) =>
    rowScales *
    indicesOf(row, shape.slice(0, -1)).reduce(
      (at, index, axis) => at * counts[axis] + Math.floor(index / blocks[axis]),
      0,
    );
  const readOne = async (part?: StoredTensor) => (part ? (await readFloats(part, { start: 0, count: 1 }))[0] : 1);

  return async (range) => {
    const firstRow = Math.floor(range.start / rowLength);
    const rowCount = Math.ceil((range.start + range.count) / rowLength) - firstRow;
    const firstScales = Array.from({ length: rowCount }, (_, row) => firstScaleOf(firstRow + row));
    const start = firstScales.reduce((a, b) => Math.min(a, b));
    const used = { start, count: firstScales.reduce((a, b) => Math.max(a, b)) + rowScales - start };
    const [values, scales, zeros, times, over] = await Promise.all([
      readFloats(codes, range),
      readScales(scale, used),
      zeroPoint && readFloats(zeroPoint, used),
      readOne(factor),
      readOne(divisor),
    ]);
    for (let i = 0; i < values.length; ) {
      const position = range.start + i;
      const column = position % rowLength;
      const group = firstScales[Math.floor(position / rowLength) - firstRow] - start + Math.floor(column / block);
      const multiplier = Math.fround((scales[group] * times) / over);
      const zero = zeros ? zeros[group] : offset;
      const end = Math.min(values.length, i + block - (column % block), i + rowLength - column);
      for (; i < end; i++) values[i] = (values[i] - zero) * multiplier;
    }
    return new Uint8Array(values.buffer);
  };
}

/** The float32 tensor that the parts stand for, or undefined if they do not fit a known layout. */
export async function restoreForeign(name: string, parts: ForeignParts): Promise<StoredTensor | undefined> {
  const { values, scale, zeroPoint, factor, divisor } = parts;
  const codes = await codesOf(name, parts);
  const counts = codes && scaleCounts(scale.shape, codes.shape);
  if (!codes || !counts) return undefined;
  const blocks = codes.shape.map((size, axis) => blockLength(size, counts[axis]));
  const isExponent = scale.opaque === 'F8_E8M0' || (scale.dtype === 'uint8' && codes.dtype === 'float4_e2m1fn');
  const hasSize = (part: StoredTensor | undefined, size: number) =>
    !part || (!part.opaque && sizeOf(part.shape) === size);
  const fits =
    (isExponent || dtypeInfo(scale.dtype).kind === 'float') &&
    hasSize(zeroPoint, sizeOf(counts)) &&
    hasSize(factor, 1) &&
    hasSize(divisor, 1);
  if (!fits || !blocks.every((length) => length !== undefined)) return undefined;
  const read = scaledReader(codes, parts, counts, blocks);
  return { name, dtype: 'float32', shape: codes.shape, byteLength: values.byteLength, read, fail: values.fail };
}
