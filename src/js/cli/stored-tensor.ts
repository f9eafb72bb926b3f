import { type DType, dtypeInfo } from '../dtypes.js';
import { unpackNibbles } from '../io/bytes.js';
import type { Declaration, Extent } from '../io/safetensors-header.js';
import { sizeOf } from '../runtime/stored.js';
import type { InputFile } from './input-file.js';
import type { Grouping, Range } from './pieces.js';

/** A tensor of an input or output file, without its values. */
export interface TensorSpec {
  name: string;
  dtype: DType;
  shape: readonly number[];
  /** What a safetensors header says instead, for a dtype that the format or this library lacks. */
  declared?: Omit<Declaration, 'name'>;
}

/** Gives elements as `fromBytes` takes them: row-major, little-endian, and a byte for each 4-bit value. */
export type ReadElements = (range: Range) => Promise<Uint8Array>;

export interface StoredTensor extends TensorSpec {
  byteLength: number;
  read: ReadElements;
  /** Set if the library has no dtype for it. Its elements are then its bytes, as uint8. */
  opaque?: boolean;
  quantization?: Quantization<StoredTensor>;
}

export interface Quantization<Part> extends Grouping {
  originalDtype: DType;
  scale: Part;
  zeroPoint?: Part;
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
  return (tensor.opaque && tensor.declared?.code) || tensor.dtype;
}

/** Reads a tensor of a safetensors file, where 4-bit values are packed. */
export function packedReader(file: InputFile, extent: Extent, dtype: DType): ReadElements {
  const { bits, bytes } = dtypeInfo(dtype);
  if (bits !== 4) return ({ start, count }) => file.load(extent.start + start * bytes, count * bytes);
  return async ({ start, count }) => {
    const skipped = start % 2;
    const packed = await file.load(extent.start + Math.floor(start / 2), Math.ceil((skipped + count) / 2));
    return unpackNibbles(packed, file.fail).subarray(skipped, skipped + count);
  };
}
