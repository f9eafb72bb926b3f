// The dtype, shape and elements of a dataset or an attribute.
import type { DType } from '../../runtime/data-type.js';
import { swapBytes } from '../bytes.js';
import type { TensorDef } from '../tensor-def.js';
import { Cursor, type FileSpace, upToNul } from './cursor.js';
import { CLASS, roundUpTo8 } from './format.js';

const MOST_AXES = 32;
const NULL_DATASPACE = 2;

export interface ElementType {
  readonly dtype: DType;
  readonly width: number;
  readonly isBigEndian?: boolean;
  /** Whether each element points to a string in a global heap. */
  readonly isReference?: boolean;
}

export function readShape(space: Cursor): number[] {
  const [version, rank] = [space.unsigned(1), space.unsigned(1)];
  if (rank > MOST_AXES) space.file.damaged(`an array has ${rank} axes`);
  if (space.skip(1).unsigned(1) === NULL_DATASPACE && version > 1) return [0];
  space.skip(version === 1 ? 4 : 0);
  return Array.from({ length: rank }, () => space.length());
}

export function readElementType(type: Cursor): ElementType {
  const [kind, bits, width] = [type.unsigned(1) & 15, type.unsigned(3), type.unsigned(4)];
  const isBigEndian = (bits & 1) === 1;
  if (kind === CLASS.integer && [1, 2, 4, 8].includes(width)) {
    return { dtype: `${bits & 8 ? '' : 'u'}int${8 * width}` as DType, width, isBigEndian };
  }
  if (kind === CLASS.float && [2, 4, 8].includes(width)) {
    const exponentBits = type.skip(5).unsigned(1);
    return {
      dtype: width === 2 && exponentBits === 8 ? 'bfloat16' : (`float${8 * width}` as DType),
      width,
      isBigEndian,
    };
  }
  // NumPy has no bfloat16, so h5py stores it as two opaque bytes; and its bool is an enumeration.
  if (kind === CLASS.opaque && width === 2) return { dtype: 'bfloat16', width };
  if (kind === CLASS.enumeration && width === 1) return { dtype: 'bool', width };
  if (kind === CLASS.string && width > 0) return { dtype: 'string', width };
  if (kind === CLASS.variableLength && (bits & 15) === 1) {
    return { dtype: 'string', width: 8 + type.file.addressWidth, isReference: true };
  }
  return type.file.unsupported(`elements of class ${kind} and ${width} bytes`);
}

export const byteLengthOf = (shape: readonly number[], { width }: ElementType): number =>
  shape.reduce((product, size) => product * size, width);

/** The objects of each collection of a file's global heap that has been read, by index. */
const heaps = new WeakMap<FileSpace, Map<number | undefined, Map<number, Uint8Array>>>();

function collectionAt(file: FileSpace, address: number | undefined): Map<number, Uint8Array> {
  const known = heaps.get(file) ?? new Map();
  heaps.set(file, known);
  if (known.has(address)) return known.get(address);
  const size = file.at(address).expect('GCOL').skip(4).length();
  const collection = file.at(address, size).skip(8 + file.lengthWidth);
  const objects = new Map<number, Uint8Array>();
  while (collection.left >= 8 + file.lengthWidth) {
    file.countRecord();
    const [index, length] = [collection.unsigned(2), collection.skip(6).length()];
    if (index === 0) break;
    objects.set(index, collection.take(roundUpTo8(length)).subarray(0, length));
  }
  known.set(address, objects);
  return objects;
}

function referencedString(element: Cursor): Uint8Array {
  const { file } = element;
  const [length, address, index] = [element.unsigned(4), element.address(), element.unsigned(4)];
  if (length === 0) return new Uint8Array();
  file.countBytes(length);
  return collectionAt(file, address).get(index)?.subarray(0, length) ?? file.damaged('a string is missing');
}

/** Little-endian numbers are not copied. */
export function elementsOf(file: FileSpace, bytes: Uint8Array, type: ElementType, shape: readonly number[]): TensorDef {
  const { dtype, width, isBigEndian, isReference } = type;
  if (dtype !== 'string') return { dtype, shape, data: isBigEndian ? swapBytes(bytes, width) : bytes };
  const elements = new Cursor(bytes, file);
  const data = Array.from({ length: bytes.length / width }, () => {
    file.countRecord();
    return isReference ? referencedString(elements.part(width)) : upToNul(elements.take(width));
  });
  return { dtype, shape, data };
}
