import type { NpyHeader } from '../../../formats/npy/header.js';
import { decodeNpyData } from '../../../formats/npy/npy.js';
import { sizeOf } from '../../../runtime/core/stored.js';
import { tidy } from '../../../runtime/scope.js';
import { inBackground } from '../background.js';
import { indicesOf, type Range } from '../pieces.js';
import type { Input } from './source.js';
import type { ReadElements } from './stored-tensor.js';

/** A larger window means fewer passes over the file. */
const PIECES_PER_WINDOW = 8;
/** Reading through a gap of up to this many bytes is quicker than asking for another read, above all in a browser. */
const LONGEST_GAP = 131_072;
const LONGEST_READ = 4_194_304;

/**
 * Reads a Fortran-order array in row-major order, in bounded memory, by transposing one window of it at a time.
 * A window fixes the indices before some axis, and takes a range of that axis and all of the later ones.
 */
export function fortranReader(input: Input, header: NpyHeader, pieceSize: number): ReadElements {
  const { shape, width, dataStart } = header;
  const windowSize = PIECES_PER_WINDOW * pieceSize;
  const axis = shape.findIndex((_, i) => sizeOf(shape.slice(i + 1)) <= windowSize);
  const later = shape.slice(axis + 1);
  const rowSize = sizeOf(later);
  const strides = shape.map((_, i) => sizeOf(shape.slice(0, i)) * width);
  const step = strides[axis];

  /** The window's elements in the file's order: `rows` of them, `step` apart, for each index of the later axes. */
  async function gather(first: number, rows: number): Promise<Uint8Array> {
    if (axis === 0 && rows === shape[0]) return input.read(first, rows * rowSize * width);
    const gathered = new Uint8Array(rows * rowSize * width);
    const runLength = step === width ? rows * width : width;
    const columnStep = step * shape[axis];
    const span = (rows - 1) * step + width;
    const readLength = step > LONGEST_GAP ? runLength : columnStep - span > LONGEST_GAP ? span : Infinity;
    const end = first + (rowSize - 1) * columnStep + span;
    let chunk: Uint8Array = gathered.subarray(0, 0);
    let chunkStart = 0;
    let filled = 0;
    for (let column = first; filled < gathered.length; column += columnStep) {
      for (let row = 0; row < rows; row += runLength / width) {
        const position = column + row * step;
        if (position + runLength > chunkStart + chunk.length) {
          const length = Math.max(runLength, Math.min(readLength, LONGEST_READ));
          chunk = await input.read(position, Math.min(length, end - position));
          chunkStart = position;
        }
        const at = position - chunkStart;
        // A view costs more than copying one element does.
        if (runLength > width) gathered.set(chunk.subarray(at, at + runLength), filled);
        else for (let i = 0; i < width; i++) gathered[filled + i] = chunk[at + i];
        filled += runLength;
      }
    }
    return gathered;
  }

  async function loadWindow(position: number): Promise<Range & { bytes: Uint8Array }> {
    const indices = indicesOf(position, shape).slice(0, axis + 1);
    const rows = Math.min(shape[axis] - indices[axis], Math.floor(windowSize / rowSize));
    const first = indices.reduce((sum, index, i) => sum + index * strides[i], dataStart);
    const data = await gather(first, rows);
    const bytes = tidy(() => decodeNpyData(data, { ...header, shape: [rows, ...later] }, input.fail).bytes());
    return { start: position - (position % rowSize), count: rows * rowSize, bytes };
  }

  let window: Awaited<ReturnType<typeof loadWindow>> | undefined;
  const read: ReadElements = async ({ start, count }) => {
    const bytes = new Uint8Array(count * width);
    for (let at = start; at < start + count; ) {
      if (!window || at < window.start || at >= window.start + window.count) window = await loadWindow(at);
      const end = Math.min(start + count, window.start + window.count);
      bytes.set(window.bytes.subarray((at - window.start) * width, (end - window.start) * width), (at - start) * width);
      at = end;
    }
    if (window && start + count === sizeOf(shape)) window = undefined;
    return bytes;
  };

  // Reads that are started ahead take turns, so that each finds the window that the one before it loaded.
  let latest: Promise<unknown> = Promise.resolve();
  return (range) => {
    const bytes = latest.then(() => read(range));
    latest = inBackground(bytes);
    return bytes;
  };
}
