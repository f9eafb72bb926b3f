// How protobuf's JSON spells TensorFlow's dtypes, shapes and bytes.
import { DataType } from '../../runtime/data-type.js';
import { type DType, dtypeInfo } from '../../runtime/dtypes.js';
import { encodeText } from '../../runtime/text.js';
import type { ShapeDef } from '../tensor-def.js';

export function typeJson(type: number): string | number {
  return Object.entries(DataType).find(([, number]) => number === type)?.[0] ?? type;
}

export function shapeJson(shape: ShapeDef): object {
  return shape ? { dim: shape.map((size) => ({ size: String(size ?? -1) })) } : { unknownRank: true };
}

export const dtypeJson = (dtype: DType): string | number => typeJson(dtypeInfo(dtype).enumNumber ?? 0);

export function bytesJson(value: Uint8Array | string): string {
  const bytes = typeof value === 'string' ? encodeText(value) : value;
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}
