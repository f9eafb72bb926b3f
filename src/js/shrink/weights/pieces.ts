import { type Grouping, scaleShape } from '../../formats/safetensors/quantized-layout.js';
import { sizeOf } from '../../runtime/core/stored.js';

/** Consecutive elements, in row-major order. */
export interface Range {
  start: number;
  count: number;
}

/** Part of a tensor, seen as [before the axis, the axis, after it], and the scales that it uses. */
export interface Piece extends Range {
  shape: number[];
  scales: Range & { shape: number[] };
}

export function* ranges(start: number, end: number, step: number): Generator<Range> {
  for (let at = start; at < end; at += step) yield { start: at, count: Math.min(step, end - at) };
}

/** Runs of at most `limit` rows, each of which is whole blocks or lies within one block. */
function* rowRanges(length: number, limit: number, blockSize = 1): Generator<Range> {
  if (limit >= length) yield { start: 0, count: length };
  else if (limit >= blockSize) yield* ranges(0, length, limit - (limit % blockSize));
  else for (const block of ranges(0, length, blockSize)) yield* ranges(block.start, block.start + block.count, limit);
}

/**
 * Cuts a tensor into consecutive pieces of at most `pieceSize` elements.
 * Two pieces use either the very same scales or none in common, and scales first appear in their own order.
 */
export function* cutIntoPieces(shape: readonly number[], grouping: Grouping, pieceSize: number): Generator<Piece> {
  const { axis, blockSize } = grouping;
  const size = sizeOf(shape);
  if (size === 0) return;
  const [outer, length, inner] =
    axis === undefined ? [1, 1, size] : [sizeOf(shape.slice(0, axis)), shape[axis], sizeOf(shape.slice(axis + 1))];
  const fitting = (elements: number) => Math.max(1, Math.floor(pieceSize / elements));

  for (const slabs of ranges(0, outer, fitting(length * inner))) {
    for (const rows of rowRanges(length, fitting(inner), blockSize)) {
      for (const columns of ranges(0, inner, pieceSize)) {
        const box = [slabs.count, rows.count, columns.count];
        const scales = scaleShape(box, { axis: 1, blockSize });
        const firstScale = blockSize
          ? (slabs.start * Math.ceil(length / blockSize) + Math.floor(rows.start / blockSize)) * inner + columns.start
          : rows.start;
        yield {
          start: (slabs.start * length + rows.start) * inner + columns.start,
          count: sizeOf(box),
          shape: box,
          scales: { start: firstScale, count: sizeOf(scales), shape: scales },
        };
      }
    }
  }
}

/** The indices of the element at a row-major position. */
export function indicesOf(position: number, shape: readonly number[]): number[] {
  return shape.map((size, axis) => Math.floor(position / sizeOf(shape.slice(axis + 1))) % size);
}
