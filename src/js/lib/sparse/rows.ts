// Rows of unequal lengths, as the kernels of host ops give and take them.

import type { DType } from '../../runtime/dtypes.js';
import {
  checkEntryCount,
  type HostArray,
  type Integers,
  int64s,
  numbersIn,
  type ResultType,
  rejectValue,
} from '../host-op.js';

/** The indices, values and dense shape of a sparse tensor. */
export const sparseTypes = (dtype: DType, rank: number | null = 2): ResultType[] => [
  ['int64', [null, rank]],
  [dtype, [null]],
  ['int64', [rank]],
];

/** The indices and the dense shape of a sparse matrix whose rows have these lengths. */
export function sparseLayout(lengths: readonly number[]): [indices: HostArray, shape: HostArray] {
  const count = checkEntryCount(lengths.reduce((sum, length) => sum + length, 0));
  const indices = new Int32Array(2 * count);
  let at = 0;
  lengths.forEach((length, row) => {
    for (let column = 0; column < length; column++, at += 2) indices.set([row, column], at);
  });
  return [
    int64s(indices, [count, 2]),
    int64s([lengths.length, lengths.reduce((most, length) => Math.max(most, length), 0)]),
  ];
}

/** Where each row starts, and where the last one ends. */
export function splitsOf(lengths: readonly number[]): number[] {
  const splits = [0];
  for (const length of lengths) splits.push(splits[splits.length - 1] + length);
  return splits;
}

/** Checks row splits against the number of items that they divide. */
export function readSplits(splits: Integers, count: number): number[] {
  const ends = numbersIn(splits);
  const isSound =
    splits.shape.length === 1 &&
    ends[0] === 0 &&
    ends.at(-1) === count &&
    ends.every((end, i) => end >= (ends[i - 1] ?? 0));
  return isSound ? ends : rejectValue(`the row splits must rise from 0 to ${count}, the number of values`);
}

/** The indices of a row-major position in a shape. */
export function unravel(position: number, shape: readonly number[]): number[] {
  const indices = [...shape];
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    indices[axis] = position % shape[axis];
    position = Math.floor(position / shape[axis]);
  }
  return indices;
}

export const ravel = (indices: readonly number[], shape: readonly number[]): number =>
  shape.reduce((position, size, axis) => position * size + indices[axis], 0);
