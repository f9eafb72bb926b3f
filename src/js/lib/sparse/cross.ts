// Feature crosses: in each row of a batch, every way to take one feature from each column.
import type { Value } from '../../graph/dispatch/bind.js';
import type { SparseValue } from '../../graph/sparse-value.js';
import { expectDType, type HostArray, hostOp, type Integers, int64s, numbersIn, rejectShape } from '../host-op.js';
import * as ops from '../ops.js';
import { inDType, numbersAs, sizeAlong } from '../scalars.js';
import { asString } from '../text/digits.js';
import { sparseLayout, splitsOf } from './rows.js';

/** A column's features, row after row, and how many each row has. */
export interface Column {
  readonly values: Value;
  readonly lengths: Value;
}

export function denseColumn(x: Value): Column {
  const matrix = ops.ensureShape(x, { shape: [-1, -1] });
  return { values: ops.reshape(matrix, [-1]), lengths: ops.fill(sizeAlong(matrix, 1), [sizeAlong(matrix, 0)]) };
}

export function sparseColumn({ indices, values, denseShape }: SparseValue<Value>): Column {
  const rows = ops.gather(ops.ensureShape(indices, { shape: [-1, 2] }), 0, 1);
  return { values, lengths: ops.unsortedSegmentSum(ops.onesLike(rows), rows, ops.gather(denseShape, 0, 0)) };
}

export function raggedColumn(values: Value, splits: Value): Column {
  const ends = ops.slice(splits, [1], [-1]);
  return { values, lengths: ops.subtract(ends, ops.slice(splits, [0], ops.shape(ends))) };
}

/** Gives the sparse indices and dense shape of the crosses, their row splits, and the feature of each column in each. */
function planCrosses(inputs: Integers[]): HostArray[] {
  const columns = inputs.map(numbersIn);
  if (columns.some((lengths) => lengths.length !== columns[0].length || lengths.some((length) => length < 0))) {
    rejectShape('the columns must have the same rows');
  }
  const counts = columns[0].map((_, row) => columns.reduce((product, lengths) => product * lengths[row], 1));
  const [layout, splits] = [sparseLayout(counts), splitsOf(counts)];
  // The last column changes fastest.
  const repeats = [...counts];
  const picks = columns.map((lengths) => {
    const [starts, picked] = [splitsOf(lengths), new Int32Array(splits[counts.length])];
    counts.forEach((count, row) => {
      repeats[row] /= lengths[row];
      for (let i = 0; i < count; i++)
        picked[splits[row] + i] = starts[row] + (Math.floor(i / repeats[row]) % lengths[row]);
    });
    return { shape: [picked.length], data: picked };
  });
  return [...layout, int64s(splits), ...picks];
}

const planOp = /* @__PURE__ */ hostOp('cross', planCrosses);

/** How the features of a cross become one value. `feature` is applied before they are repeated. */
export interface Crosser {
  feature(values: Value): Value;
  combine(features: Value[]): Value;
}

export function cross(
  columns: readonly Column[],
  { feature, combine }: Crosser,
): SparseValue<Value> & { splits: Value } {
  if (columns.length === 0) rejectShape('there must be a column to cross');
  const lengths = columns.map(({ lengths }) => inDType(lengths, 'int64'));
  const [indices, denseShape, splits, ...picks] = planOp(lengths, [
    ['int64', [null, 2]],
    ['int64', [2]],
    ['int64', [null]],
    ...columns.map(() => ['int32', [null]] as const),
  ]);
  const features = columns.map(({ values }, i) =>
    ops.gather(feature(expectDType('a column', values, 'string', 'int64')), picks[i], 0),
  );
  return { indices, values: combine(features), denseShape, splits };
}

export const joining = (separator: Value | string): Crosser => ({
  feature: (values) => asString(values),
  combine: (features) => ops.stringsJoin(features.flatMap((feature) => [separator, feature]).slice(1)),
});

/** TensorFlow's FingerprintCat64, which is a round of MurmurHash. */
function chain(hash: Value, next: Value): Value {
  const factor = 0xc6a4a7935bd1e995n;
  const scaled = (x: Value): Value => ops.multiply(x, factor);
  const stirred = (x: Value): Value => ops.bitwiseXor(x, ops.rightShift(x, 47));
  return stirred(scaled(stirred(scaled(ops.bitwiseXor(ops.bitwiseXor(hash, factor), scaled(stirred(scaled(next))))))));
}

/** Chains 64-bit hashes into a bucket. With no buckets, the whole range of int64 is used. */
export function toBucket(hashes: readonly Value[], buckets: Value): Value {
  const count = ops.where(ops.greater(buckets, 0), buckets, 2n ** 63n - 1n);
  return inDType(ops.floorMod(hashes.reduce(chain), inDType(count, 'uint64')), 'int64');
}

export const int64Of = (value: bigint): Value => ops.identity(numbersAs(BigInt.asIntN(64, value), 'int64'));

export const hashing = (buckets: bigint, key: bigint): Crosser => ({
  feature: (values) => (values.dtype === 'string' ? ops.stringsHash(values) : inDType(values, 'uint64')),
  combine: (features) => toBucket([inDType(int64Of(key), 'uint64'), ...features], int64Of(buckets)),
});
