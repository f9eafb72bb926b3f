// Reductions over groups of rows.

import type { Arg } from '../../graph/dispatch/bind.js';
import { bind, type Value } from '../../graph/dispatch/bind.js';
import { indicesInput, settingInput, shapeInput } from '../../graph/dispatch/integers.js';
import type {
  Alike,
  DTypeOf,
  DTypeOptions,
  Integer,
  Naming,
  Operand,
  QuotientOf,
  Result,
} from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { inDType, widened } from '../../lib/scalars.js';
import type { OpName } from '../../runtime/core/op-table.js';
import type { DTypeLike } from '../../runtime/dtypes.js';
import { compose, invoke } from '../calling/invoke.js';
import { choice, dtypeOr, flag, floatInput, floatOperand, indexOperand, operand, reject } from '../calling/operands.js';
import { add, divide, maximum, minimum, subtract } from '../elementwise.js';

/** Combines the rows that share an id. The ids are sorted, and a segment with no rows gives 0. */
export type SegmentOp = <X extends Operand, I extends Operand>(data: X, segmentIds: I, options?: Naming) => Alike<X, I>;

/** Combines the rows that share an id, in any order. Rows with a negative id are dropped. */
export type UnsortedSegmentOp = <X extends Operand, I extends Operand>(
  data: X,
  segmentIds: I,
  numSegments: Integer,
  options?: Naming,
) => Alike<X, I>;

function sorted<Results>(op: OpName, args: readonly unknown[]): Results {
  return invoke(op, 'data segmentIds', args, (data: Arg, ids: unknown) =>
    bind(op, [op === 'segmentMean' ? floatInput(data) : data, indicesInput('', ids)]),
  );
}

const combine = (op: OpName, data: Arg, ids: unknown, count: unknown): Value =>
  bind(op, [data, indicesInput('', ids), settingInput('', 'numSegments', count)]);

function unsorted<Results>(op: OpName, args: readonly unknown[]): Results {
  return invoke(op, 'data segmentIds numSegments', args, (data: Arg, ids: Arg, count: Arg) =>
    combine(op, data, ids, count),
  );
}

/** The sum of each sorted segment. */
export const segmentSum: SegmentOp = (...args) => sorted('segmentSum', args);
/** The mean of each sorted segment. */
export const segmentMean: SegmentOp = (...args) => sorted('segmentMean', args);
/** The greatest of each sorted segment. */
export const segmentMax: SegmentOp = (...args) => sorted('segmentMax', args);
/** The least of each sorted segment. */
export const segmentMin: SegmentOp = (...args) => sorted('segmentMin', args);
/** The sum of each segment. */
export const unsortedSegmentSum: UnsortedSegmentOp = (...args) => unsorted('unsortedSegmentSum', args);
/** The product of each segment. */
export const unsortedSegmentProd: UnsortedSegmentOp = (...args) => unsorted('unsortedSegmentProd', args);
/** The greatest of each segment, or the dtype's least finite value if it has no rows. */
export const unsortedSegmentMax: UnsortedSegmentOp = (...args) => unsorted('unsortedSegmentMax', args);
/** The least of each segment, or the dtype's greatest finite value if it has no rows. */
export const unsortedSegmentMin: UnsortedSegmentOp = (...args) => unsorted('unsortedSegmentMin', args);

/** The mean of each segment, or 0 if it has no rows. Integers give floats, as in {@link divide}. */
export const unsortedSegmentMean: <X extends Operand, I extends Operand>(
  data: X,
  segmentIds: I,
  numSegments: Integer,
  options?: Naming,
) => Result<X | I, QuotientOf<DTypeOf<X>>> = (...args) =>
  compose(
    'unsortedSegmentMean',
    'data segmentIds numSegments',
    args,
    (data: unknown, segmentIds: unknown, count: unknown) => {
      const [x, ids] = [floatOperand(data), indexOperand(segmentIds)];
      const sums = combine('unsortedSegmentSum', widened(x), ids, count);
      const sizes = maximum(combine('unsortedSegmentSum', ops.onesLike(ids, { dtype: 'int32' }), ids, count), 1);
      const ones = ops.fill(1, [subtract(ops.rank(sums), 1)]);
      const means = divide(sums, inDType(ops.reshape(sizes, ops.concat([ops.shape(sizes), ones], 0)), sums.dtype));
      return x.type.info.kind === 'float' ? inDType(means, x.dtype) : means;
    },
  );

/** Options of {@link bincount}. */
export interface BincountOptions<D extends DTypeLike = DTypeLike> extends DTypeOptions<D> {
  /** What each value adds to its bin in place of 1. The result has their dtype. */
  weights?: Operand | null;
  /** The fewest bins to give. */
  minlength?: Integer | null;
  /** The most bins to give. Greater values are dropped. */
  maxlength?: Integer | null;
  /** -1 counts each row of a matrix apart. */
  axis?: 0 | -1 | null;
  /** Gives 1 for a value that occurs at all. */
  binaryOutput?: boolean;
}

/** How often each whole number from 0 up occurs. It is int32 by default. */
export const bincount: <X extends Operand>(arr: X, options?: BincountOptions) => Result<X> = (...args) =>
  compose(
    'bincount',
    'arr; ; weights minlength maxlength dtype axis binaryOutput',
    args,
    (arr: unknown, options: BincountOptions) => {
      const { weights, minlength = 0, maxlength, dtype, axis = 0, binaryOutput } = options;
      const binary = flag('binaryOutput', binaryOutput);
      if (binary && weights !== undefined) reject('binaryOutput', 'false when there are weights', binary);
      const given = indexOperand(arr);
      const values = inDType(given, given.dtype === 'int64' ? 'int64' : 'int32');
      const bound = (length: unknown): Value => inDType(operand(shapeInput('', length)), values.dtype);
      const needed = maximum(add(maximum(ops.reduceMax(values), -1), 1), bound(minlength));
      const bins = maxlength === undefined ? needed : minimum(needed, bound(maxlength));
      const amounts = weights ?? ops.zeros([0], { dtype: dtypeOr(dtype, 'int32') });
      return ops.bincount(amounts, values, bins, { binary, byRow: choice('axis', axis, [0, -1]) === -1 });
    },
  );
