// Ragged tensors, which are their values and the row splits of each ragged axis.
import type { Value } from '../../graph/dispatch/bind.js';
import { sizeOf } from '../../runtime/core/stored.js';
import {
  checkEntryCount,
  type Floats,
  type HostArray,
  hostOp,
  type Integers,
  int64s,
  numbersIn,
  type ResultType,
  rejectValue,
} from '../host-op.js';
import * as ops from '../ops.js';
import { inDType } from '../scalars.js';
import { readSplits, sparseTypes, splitsOf, unravel } from './rows.js';

const VECTOR: ResultType = ['int64', [null]];
const asInt64 = (x: Value): Value => inDType(x, 'int64');

/** The splits of each level, checked against the next level, and the last against the values' shape. */
function readLevels(valueShape: Integers, levels: Integers[]): number[][] {
  return levels.map((splits, i) =>
    readSplits(splits, i + 1 < levels.length ? levels[i + 1].data.length - 1 : Number(valueShape.data[0])),
  );
}

const upTo = (start: number, end: number): number[] => Array.from({ length: end - start }, (_, i) => start + i);

function layOut([valueShape, ...levels]: Integers[]): HostArray[] {
  const all = readLevels(valueShape, levels);
  const [inner, shape] = [numbersIn(valueShape).slice(1), [all[0].length - 1]];
  let places = upTo(0, shape[0]).map((row) => [row]);
  for (const splits of all) {
    places = places.flatMap((place, row) => upTo(0, splits[row + 1] - splits[row]).map((i) => [...place, i]));
    shape.push(splits.reduce((most, end, i) => Math.max(most, end - (splits[i - 1] ?? 0)), 0));
  }
  const count = checkEntryCount(places.length * sizeOf(inner));
  const indices = places.flatMap((place) => upTo(0, sizeOf(inner)).flatMap((i) => [...place, ...unravel(i, inner)]));
  return [int64s(indices, [count, shape.length + inner.length]), int64s([...shape, ...inner])];
}

function planGather([indices, valueShape, ...levels]: Integers[]): HostArray[] {
  const all = readLevels(valueShape, levels);
  let rows = numbersIn(indices);
  const wrong = rows.find((row) => row < 0 || row >= all[0].length - 1);
  if (wrong !== undefined) rejectValue(`the index ${wrong} is not one of ${all[0].length - 1} rows`);
  // The axes of the indices become ragged axes whose rows are all as long.
  const outer = indices.shape
    .slice(1)
    .map((size, axis) => upTo(0, sizeOf(indices.shape.slice(0, axis + 1)) + 1).map((i) => i * size));
  const inner = all.map((splits) => {
    const gathered = splitsOf(rows.map((row) => splits[row + 1] - splits[row]));
    checkEntryCount(gathered[rows.length]);
    rows = rows.flatMap((row) => upTo(splits[row], splits[row + 1]));
    return gathered;
  });
  return [rows, ...outer, ...inner.slice(indices.shape.length === 0 ? 1 : 0)].map((each) => int64s(each));
}

/** Gives the splits, and for each value its row and its place in that. */
function planRanges([{ data: counts }]: Floats[]): HostArray[] {
  if (!counts.every(Number.isFinite)) rejectValue('no delta may be 0, and the ends must be finite');
  const lengths = Array.from(counts, (count) => Math.max(0, Math.ceil(count)));
  const splits = splitsOf(lengths);
  checkEntryCount(splits[lengths.length]);
  return [
    splits,
    lengths.flatMap((length, row) => Array(length).fill(row)),
    lengths.flatMap((length) => upTo(0, length)),
  ].map((each) => int64s(each));
}

const layOutOp = /* @__PURE__ */ hostOp('raggedToSparse', layOut);
const gatherOp = /* @__PURE__ */ hostOp('raggedGather', planGather);
const rangesOp = /* @__PURE__ */ hostOp('raggedRange', planRanges);

/** Gives the indices, the values and the dense shape. */
export function raggedToSparse(values: Value, splits: readonly Value[]): Value[] {
  const [indexType, , shapeType] = sparseTypes(values.dtype, values.shape && values.shape.length + splits.length);
  const [indices, shape] = layOutOp([ops.shape(values), ...splits].map(asInt64), [indexType, shapeType]);
  return [indices, ops.reshape(values, [-1]), shape];
}

/** Picks rows. Gives the splits of the result's `raggedRank` axes, and then its values. */
export function raggedGather(values: Value, splits: readonly Value[], indices: Value, raggedRank: number): Value[] {
  const [rows, ...gathered] = gatherOp(
    [indices, ops.shape(values), ...splits].map(asInt64),
    Array(1 + raggedRank).fill(VECTOR),
  );
  return [...gathered.map((each) => inDType(each, splits[0].dtype)), ops.gather(values, rows, 0)];
}

/** A range in each row. Gives int64 splits, and the values. */
export function raggedRange(starts: Value, limits: Value, deltas: Value): Value[] {
  const counts = ops.reshape(inDType(ops.divide(ops.subtract(limits, starts), deltas), 'float64'), [-1]);
  const [splits, rows, steps] = rangesOp([counts], [VECTOR, VECTOR, VECTOR]);
  const spread = (x: Value): Value => ops.gather(ops.broadcastTo(x, ops.shape(counts)), rows, 0);
  return [splits, ops.add(spread(starts), ops.multiply(inDType(steps, starts.dtype), spread(deltas)))];
}
