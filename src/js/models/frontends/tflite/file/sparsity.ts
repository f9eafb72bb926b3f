// A sparse tensor is a tree with a level for each axis, and then one for each axis of its blocks. A level is dense, or
// lists the indices under each of its parents, as compressed sparse rows do.
import { allocate } from '../../../../formats/bytes.js';
import type { Fail } from '../../../../formats/failure.js';
import type { ScalarType, Table } from '../../../../formats/flatbuffer.js';
import { checkLimit, MOST_EXPANDED_BYTES } from '../../../../formats/limits.js';
import { elementCount } from '../../../../formats/tensor-def.js';

const INDEX_TYPES: readonly (ScalarType | undefined)[] = [undefined, 'int32', 'uint16', 'uint8'];
const DAMAGED = 'its sparse layout is damaged';

interface Level {
  readonly size: number;
  /** In elements of the dense tensor. */
  readonly stride: number;
  /** Where each parent's indices start, and those indices. A dense level has neither. */
  readonly rows?: { readonly starts: readonly number[]; readonly indices: readonly number[] };
}

function readLevels(shape: readonly number[], sparsity: Table, fail: Fail): Level[] {
  const [order, blocked] = [0, 1].map((field) => sparsity.scalars(field, 'int32'));
  const dimensions = sparsity.tables(2);
  const axes = shape.map((size, axis) => ({ size, stride: elementCount(shape.slice(axis + 1)) }));
  if (blocked.length > shape.length || dimensions.length !== order.length) fail(DAMAGED);
  for (const axis of blocked) {
    const size = dimensions[order.indexOf(axes.length)]?.scalar(1, 'int32') ?? 0;
    if (size < 1 || shape[axis] === undefined || axes[axis].size % size !== 0) fail(DAMAGED);
    axes.push({ size, stride: axes[axis].stride });
    axes[axis] = { size: axes[axis].size / size, stride: axes[axis].stride * size };
  }
  if (order.length !== axes.length || !axes.every((_, axis) => order.includes(axis))) fail(DAMAGED);
  return dimensions.map((dimension, level) => {
    if (dimension.scalar(0, 'uint8') === 0) return axes[order[level]];
    const [starts, indices] = [2, 4].map((field) => {
      const type = INDEX_TYPES[dimension.scalar(field, 'uint8')] ?? fail(DAMAGED);
      return dimension.table(field + 1)?.scalars(0, type) ?? [];
    });
    return { ...axes[order[level]], rows: { starts, indices } };
  });
}

/** The whole tensor, whose elements have `width` bytes, from those that are stored. */
export function densify(
  stored: Uint8Array,
  width: number,
  shape: readonly number[],
  sparsity: Table,
  fail: Fail,
): Uint8Array {
  checkLimit(elementCount(shape) * width, MOST_EXPANDED_BYTES, 'bytes of sparse weights', fail);
  const dense = allocate(elementCount(shape) * width, fail);
  const levels = readLevels(shape, sparsity, fail);
  const visit = (depth: number, parent: number, offset: number): void => {
    if (depth === levels.length) {
      if ((parent + 1) * width > stored.length) fail(DAMAGED);
      for (let i = 0; i < width; i++) dense[offset * width + i] = stored[parent * width + i];
      return;
    }
    const { size, stride, rows } = levels[depth];
    const [first, last] = rows ? [rows.starts[parent], rows.starts[parent + 1]] : [parent * size, (parent + 1) * size];
    if (!(first <= last && last - first <= size)) fail(DAMAGED);
    for (let child = first; child < last; child++) {
      const index = rows ? rows.indices[child] : child - first;
      if (!(index >= 0 && index < size)) fail(DAMAGED);
      visit(depth + 1, child, offset + index * stride);
    }
  };
  if (dense.length > 0) visit(0, 0, 0);
  return dense;
}
