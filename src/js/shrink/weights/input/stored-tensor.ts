import { unpackNibbles } from '../../../formats/bytes.js';
import type { Fail } from '../../../formats/failure.js';
import type { Extent } from '../../../formats/safetensors/header.js';
import type { Quantization, TensorSpec } from '../../../formats/safetensors/quantized-layout.js';
import { sizeOf } from '../../../runtime/core/stored.js';
import { type DType, dtypeInfo } from '../../../runtime/dtypes.js';
import type { TensorcastError } from '../../../runtime/errors.js';
import type { Range } from '../pieces.js';
import type { Input } from './source.js';

/** Gives elements as `fromBytes` takes them: row-major, little-endian, and a byte for each 4-bit value. */
export type ReadElements = (range: Range) => Promise<Uint8Array>;

export interface StoredTensor extends TensorSpec {
  byteLength: number;
  read: ReadElements;
  /** Refusals that name the tensor and its file. */
  fail: Fail;
  /** The type's name, if it is not read as numbers. Its elements are then its bytes, as uint8. */
  opaque?: string;
  /** The name of the .npz member, if those bytes are the whole of it, header and all. */
  member?: string;
  /** Why an .npz member is not an array that can be read. */
  unreadable?: TensorcastError;
  quantization?: Quantization<StoredTensor>;
  /** Set on the values, scales and other parts of a tensor that another tool quantized. */
  foreign?: ForeignGroup;
}

export interface ForeignGroup {
  values: StoredTensor;
  scale: StoredTensor;
  /** What dequantizing uses up: the scale, and any zero point or shape. */
  parameters: StoredTensor[];
  /** The float32 tensor that they stand for, if the layout is one that can be applied. */
  restored?: StoredTensor;
}

/** A tensor with its scale and zero point, if it has them. */
export function partsOf<Part>(tensor: Part & { quantization?: Quantization<Part> }): Part[] {
  const { quantization } = tensor;
  return [tensor, quantization?.scale, quantization?.zeroPoint].filter((part) => part !== undefined);
}

export function storedBytes(tensor: StoredTensor): number {
  return partsOf<StoredTensor>(tensor).reduce((sum, part) => sum + part.byteLength, 0);
}

/** How many elements `read` has to give. */
export function readableCount(tensor: StoredTensor): number {
  return tensor.opaque ? tensor.byteLength : sizeOf(tensor.shape);
}

/** The dtype to show. */
export function typeName(tensor: StoredTensor): string {
  return tensor.opaque ?? tensor.dtype;
}

/** Reads 4-bit values from bytes that hold two each. */
export function nibbleReader(readBytes: ReadElements, fail: Fail): ReadElements {
  return async ({ start, count }) => {
    const skipped = start % 2;
    const packed = await readBytes({ start: Math.floor(start / 2), count: Math.ceil((skipped + count) / 2) });
    return unpackNibbles(packed, fail).subarray(skipped, skipped + count);
  };
}

/** Reads a tensor of a safetensors file, where 4-bit values are packed. */
export function packedReader(file: Pick<Input, 'read' | 'fail'>, extent: Extent, dtype: DType): ReadElements {
  const { bits, bytes } = dtypeInfo(dtype);
  const read: ReadElements = ({ start, count }) => file.read(extent.start + start * bytes, count * bytes);
  return bits === 4 ? nibbleReader(read, file.fail) : read;
}
