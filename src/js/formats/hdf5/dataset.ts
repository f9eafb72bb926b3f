// Finds a dataset's bytes. Keras writes them in one run; files that were repacked have them in compressed chunks.

import { allocate } from '../bytes.js';
import { inflateSync } from '../inflate.js';
import type { TensorDef } from '../tensor-def.js';
import { Cursor, type FileSpace } from './cursor.js';
import { LAYOUT, MESSAGE, roundUpTo8 } from './format.js';
import type { Messages } from './object-header.js';
import { leavesOfTree } from './trees.js';
import { byteLengthOf, type ElementType, elementsOf, readElementType, readShape } from './values.js';

const FILTER = { deflate: 1, shuffle: 2, checksum: 3 };
const ZLIB_HEADER_BYTES = 2;
const FIRST_NAMED_FILTER = 256;

function readFilters(pipeline: Cursor): number[] {
  const [version, count] = [pipeline.unsigned(1), pipeline.unsigned(1)];
  pipeline.skip(version === 1 ? 6 : 0);
  return Array.from({ length: count }, () => {
    const id = pipeline.unsigned(2);
    const nameLength = version === 1 || id >= FIRST_NAMED_FILTER ? pipeline.unsigned(2) : 0;
    const settings = 4 * pipeline.skip(2).unsigned(2);
    pipeline.skip(nameLength + (version === 1 ? roundUpTo8(settings) : settings));
    return Object.values(FILTER).includes(id) ? id : pipeline.file.unsupported(`the compression filter ${id}`);
  });
}

function undoFilter(file: FileSpace, filter: number, bytes: Uint8Array, size: number, width: number): Uint8Array {
  if (filter === FILTER.checksum) return bytes.subarray(0, -4);
  file.countBytes(size);
  const out = allocate(size, file.fail);
  if (filter === FILTER.shuffle) return out.map((_, i) => bytes[(i % width) * (size / width) + Math.floor(i / width)]);
  try {
    return inflateSync(bytes.subarray(ZLIB_HEADER_BYTES), { out });
  } catch {
    return file.damaged('a compressed chunk does not expand');
  }
}

function readChunks(layout: Cursor, filters: number[], type: ElementType, shape: readonly number[]): Uint8Array {
  const { file } = layout;
  const [axes, tree] = [layout.unsigned(1), layout.address()];
  // An element's bytes count as a last axis.
  const whole = [...shape, type.width];
  const chunk = whole.map(() => layout.unsigned(4));
  if (axes !== whole.length || chunk.at(-1) !== type.width || chunk.includes(0)) file.damaged('a chunk is misshapen');
  const chunkBytes = byteLengthOf(chunk.slice(0, -1), type);
  const values = allocate(byteLengthOf(shape, type), file.fail);
  for (const [key, address] of tree === undefined ? [] : leavesOfTree(file, tree, 8 + 8 * axes)) {
    const [size, skipped] = [key.unsigned(4), key.unsigned(4)];
    const corner = whole.map(() => key.unsigned(8));
    file.countBytes(size);
    const bytes = filters.reduceRight(
      (stored, filter, i) => ((skipped >> i) & 1 ? stored : undoFilter(file, filter, stored, chunkBytes, type.width)),
      file.at(address, size).bytes,
    );
    if (bytes.length !== chunkBytes || corner.some((start, axis) => start >= whole[axis])) {
      file.damaged('a chunk does not fit its array');
    }
    const copy = (axis: number, from: number, to: number): void => {
      const count = Math.min(chunk[axis], whole[axis] - corner[axis]);
      const [source, target] = [from * chunk[axis], to * whole[axis] + corner[axis]];
      if (axis < shape.length - 1) for (let i = 0; i < count; i++) copy(axis + 1, source + i, target + i);
      else values.set(bytes.subarray(source * type.width, (source + count) * type.width), target * type.width);
    };
    copy(0, 0, 0);
  }
  return values;
}

export function readDataset(file: FileSpace, messages: Messages): TensorDef {
  const body = (type: number): Cursor =>
    new Cursor(messages.get(type)?.[0] ?? file.damaged('an array lacks its description'), file);
  const [shape, type] = [readShape(body(MESSAGE.dataspace)), readElementType(body(MESSAGE.datatype))];
  const layout = body(MESSAGE.layout);
  const [version, kind] = [layout.unsigned(1), layout.unsigned(1)];
  if (messages.has(MESSAGE.externalFiles) || kind === LAYOUT.virtual) {
    file.fail('its HDF5 keeps an array in another file, and links to other files are never followed');
  }
  const size = byteLengthOf(shape, type);
  file.countBytes(size);
  const locate = (): Uint8Array => {
    if (size === 0) return new Uint8Array();
    if (version >= 3 && kind === LAYOUT.compact) return layout.part(layout.unsigned(2)).take(size);
    if (version >= 3 && kind === LAYOUT.contiguous) return file.at(layout.address(), size).bytes;
    if (version !== 3 || kind !== LAYOUT.chunked) file.unsupported(`arrays of layout ${kind}, version ${version}`);
    return readChunks(layout, messages.has(MESSAGE.filters) ? readFilters(body(MESSAGE.filters)) : [], type, shape);
  };
  return elementsOf(file, locate(), type, shape);
}
