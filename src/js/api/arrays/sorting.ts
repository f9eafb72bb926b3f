import type { Arg, Value } from '../../graph/dispatch/bind.js';
import { settingInput } from '../../graph/dispatch/integers.js';
import type { Alike, Asked, Integer, NameOption, Operand, Result, UnaryFunction } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { sizeAlong } from '../../lib/scalars.js';
import { type DTypeLike, optionalType } from '../../runtime/dtypes.js';
import { compose, invoke } from '../calling/invoke.js';
import { axisWithin, choice, flag, operand, rankOf } from '../calling/operands.js';
import type { AxisOptions } from '../reductions.js';
import type { OutTypeOptions } from '../shapes.js';

/** Options of {@link topK}. */
export interface TopKOptions<D extends DTypeLike = DTypeLike> extends NameOption {
  /** 1 by default. */
  k?: Integer;
  /** False allows any order, but the values are sorted all the same. */
  sorted?: boolean;
  /** int32 by default. */
  indexType?: D;
}

/**
 * The `k` greatest along the last axis, greatest first, and their indices. Of equal values the earlier comes first.
 * @example
 * ```js
 * tf.math.topK([5, 9, 7], 2).indices.toArray(); // => [1, 2]
 * ```
 */
export const topK: <X extends Operand, D extends DTypeLike = never>(
  x: X,
  k?: Integer | TopKOptions<D>,
) => { values: Alike<X>; indices: Result<X, Asked<D, 'int32'>> } = (...args) =>
  invoke('topK', 'x; k sorted indexType', args, (x: Arg, { k = 1, sorted, indexType }: TopKOptions) => {
    flag('sorted', sorted);
    const [values, indices] = ops.topK(x, settingInput('', 'k', k), { dtype: optionalType('', indexType) });
    return { values, indices };
  });

/** Options of {@link sort}. */
export interface SortOptions extends AxisOptions {
  /** `'ASCENDING'` by default. */
  direction?: 'ASCENDING' | 'DESCENDING';
}

/** The sorted values, or with `result` 1 their indices. */
function sorted(values: unknown, { axis = -1, direction = 'ASCENDING' }: SortOptions, result: 0 | 1): Value {
  const ascending = choice('direction', direction, ['ASCENDING', 'DESCENDING']) === 'ASCENDING';
  const alongLast = (x: Value): Value => ops.topK(x, sizeAlong(x, -1), { ascending })[result];
  const x = operand(values);
  if (axis === -1) return alongLast(x);
  const last = rankOf('values', x) - 1;
  const along = axisWithin('axis', axis, last + 1);
  const swap = Array.from({ length: last + 1 }, (_, i) => (i === along ? last : i === last ? along : i));
  return ops.transpose(alongLast(ops.transpose(x, swap)), swap);
}

/** Sorts along an axis, which is the last by default. */
export const sort: <X extends Operand>(values: X, axis?: number | SortOptions) => Alike<X> = (...args) =>
  compose('sort', 'values; axis direction', args, (values: unknown, options: SortOptions) =>
    sorted(values, options, 0),
  );

/** The indices that would sort an axis, which is the last by default. Equal values keep their order, `stable` or not. */
export const argsort: <X extends Operand>(
  values: X,
  axis?: number | (SortOptions & { stable?: boolean }),
) => Result<X, 'int32'> = (...args) =>
  compose('argsort', 'values; axis direction stable', args, (values: unknown, options: SortOptions) =>
    sorted(values, options, 1),
  );

/** Options of {@link searchsorted}. */
export interface SearchOptions<D extends DTypeLike = DTypeLike> extends OutTypeOptions<D> {
  /** Which side of equal elements a value goes: `'left'` by default. */
  side?: 'left' | 'right';
}

/** Where each value would go in its row of a sequence that is sorted along the last axis. */
export const searchsorted: <S extends Operand, X extends Operand, D extends DTypeLike = never>(
  sortedSequence: S,
  values: X,
  options?: SearchOptions<D>,
) => Result<S | X, Asked<D, 'int32'>> = (...args) =>
  invoke(
    'searchsorted',
    'sortedSequence values; side outType',
    args,
    (sequence: Arg, values: Arg, { side = 'left', outType }: SearchOptions) =>
      ops.searchSorted(sequence, values, {
        right: choice('side', side, ['left', 'right']) === 'right',
        dtype: optionalType('', outType),
      }),
  );

/** The distinct elements `y` of a vector in the order that they first come, and where each element is among them. */
export const unique: <X extends Operand, D extends DTypeLike = never>(
  x: X,
  options?: NameOption & { outIdx?: D },
) => { y: Alike<X>; idx: Result<X, Asked<D, 'int32'>> } = (...args) =>
  invoke('unique', 'x; ; outIdx', args, (x: Arg, { outIdx }: { outIdx?: DTypeLike }) => {
    const [y, idx] = ops.unique(x, { dtype: optionalType('', outIdx) });
    return { y, idx };
  });

/** The permutation that undoes `x`. */
export const invertPermutation: UnaryFunction = (...args) =>
  invoke('invertPermutation', 'x', args, (x: Arg) => ops.invertPermutation(x));
