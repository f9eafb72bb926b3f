// A partitioned variable is stored as boxes cut from one tensor, each under a key of its own.
import { encodeText } from '../../runtime/text.js';
import type { Fail } from '../failure.js';

/** For each axis, where a box starts and its length; a length of -1 is the whole axis. */
export type Slice = readonly (readonly [start: number, length: number])[];

/** A box and its elements. */
export interface Box {
  readonly slice: Slice;
  readonly data: Uint8Array;
}

/** TensorFlow's ordered code: big-endian, with as many leading ones as the number has bytes. */
function orderedInteger(value: number): number[] {
  let length = 1;
  while (Math.max(value, -value - 1) >= 2 ** (7 * length - 1)) length++;
  const code = BigInt.asUintN(8 * length, BigInt(value)) ^ BigInt((2 ** length - 1) * 2 ** (7 * length));
  return Array.from({ length }, (_, i) => Number((code >> BigInt(8 * (length - 1 - i))) & 255n));
}

/** The bytes of the key under which one box of the tensor `name` is stored. */
export function sliceKey(name: string, slice: Slice): number[] {
  const rank = slice.length === 0 ? [0] : [1, slice.length];
  return [0, ...encodeText(name), 0, 1, ...rank, ...slice.flat().flatMap(orderedInteger)];
}

/** Reads the box in a restore op's `'10 20 0,5:-'`, which follows the whole shape. */
export function parseSlice(text: string, fail: Fail): Slice {
  return text
    .slice(text.lastIndexOf(' ') + 1)
    .split(':')
    .map((axis) => {
      const range = /^(\d+),(\d+)$/.exec(axis);
      if (range) return [Number(range[1]), Number(range[2])];
      return axis === '-' ? [0, -1] : fail('its slice is malformed');
    });
}

/** The same box with every length given, once it is known to fit in `shape`. */
export function resolveSlice(slice: Slice, shape: readonly number[], fail: Fail): Slice {
  const resolved: Slice = slice.map(([start, length], axis) => [start, length < 0 ? shape[axis] : length]);
  const fits = resolved.every(([start, length], axis) => start >= 0 && start + length <= shape[axis]);
  return fits && slice.length === shape.length ? resolved : fail('a slice of it lies outside its shape');
}

/** Copies what two boxes share, and gives the number of bytes. */
export function copyOverlap(from: Box, to: Box, width: number, axis = 0, source = 0, target = 0): number {
  const [[fromStart, fromLength], [toStart, toLength]] = [from.slice[axis], to.slice[axis]];
  const first = Math.max(fromStart, toStart);
  const count = Math.max(0, Math.min(fromStart + fromLength, toStart + toLength) - first);
  const [sourceAt, targetAt] = [source * fromLength + first - fromStart, target * toLength + first - toStart];
  if (count > 0 && axis === to.slice.length - 1) {
    to.data.set(from.data.subarray(sourceAt * width, (sourceAt + count) * width), targetAt * width);
    return count * width;
  }
  let copied = 0;
  for (let i = 0; i < count; i++) copied += copyOverlap(from, to, width, axis + 1, sourceAt + i, targetAt + i);
  return copied;
}
