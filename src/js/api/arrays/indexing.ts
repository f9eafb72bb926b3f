// Functions that read or write elements by their positions.

import type { Arg } from '../../graph/dispatch/bind.js';
import { bind, type Value } from '../../graph/dispatch/bind.js';
import { axisInput, indicesInput, shapeInput } from '../../graph/dispatch/integers.js';
import { couldMatch } from '../../graph/dispatch/known.js';
import type { Alike, Integer, Integers, NameOption, Naming, Operand, Result } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import type { OpName } from '../../runtime/core/op-table.js';
import { formatShape, refuse } from '../../runtime/errors.js';
import { compose, invoke } from '../calling/invoke.js';
import { axisWithin, choice, integer, operand, rankOf, reject, requireKind } from '../calling/operands.js';
import type { AxisOptions } from '../reductions.js';

/** Options of {@link gather}. */
export interface GatherOptions extends AxisOptions {
  /** How many leading axes `x` and `indices` share, so that each entry of the batch has its own indices. */
  batchDims?: number;
}

/**
 * Picks slices of `x` along an axis, which is the first after any batch. An index out of range is refused.
 * @param indices - Positions along `axis`, in any shape, which takes the place of that axis
 * @example
 * ```js
 * tf.gather([10, 20, 30], [2, 0]).toArray(); // => [30, 10]
 * ```
 */
export const gather: <X extends Operand, I extends Operand>(
  x: X,
  indices: I,
  axis?: Integer | null | GatherOptions,
  batchDims?: number | GatherOptions,
) => Alike<X, I> = (...args) =>
  invoke(
    'gather',
    'x indices; axis batchDims;',
    args,
    (x: Arg, indices: unknown, { batchDims, axis = batchDims ?? 0 }: GatherOptions) =>
      ops.gather(
        x,
        indicesInput('gather', indices),
        axisInput('gather', axis),
        batchDims === undefined ? undefined : { batchDims },
      ),
  );

/** The option of a function that takes tuples of indices. */
export interface TupleOptions extends NameOption {
  /** With `'IGNORE'`, a tuple out of range reads zero or writes nothing. By default it is refused. */
  badIndicesPolicy?: '' | 'DEFAULT' | 'ERROR' | 'IGNORE';
}

function policyOf({ badIndicesPolicy = '' }: TupleOptions): { ignoresBadIndices: boolean } {
  return {
    ignoresBadIndices: choice('badIndicesPolicy', badIndicesPolicy, ['', 'DEFAULT', 'ERROR', 'IGNORE']) === 'IGNORE',
  };
}

/** Picks the elements or slices that the tuples along the last axis of `indices` name. */
export const gatherNd: <X extends Operand, I extends Operand>(
  x: X,
  indices: I,
  options?: TupleOptions & { batchDims?: number },
) => Alike<X, I> = (...args) =>
  invoke(
    'gatherNd',
    'x indices; batchDims; badIndicesPolicy',
    args,
    (x: Arg, indices: unknown, options: TupleOptions & GatherOptions) =>
      ops.gatherNd(x, indicesInput('', indices), { batchDims: options.batchDims, ...policyOf(options) }),
  );

/** A copy of `x`, changed by `updates` where the tuples along the last axis of `indices` say. */
export type ScatterOp = <X extends Operand, I extends Operand, U extends Operand>(
  x: X,
  indices: I,
  updates: U,
  options?: TupleOptions,
) => Alike<X | U, I>;

function scatter(op: OpName, x: Arg, indices: unknown, updates: Arg, options: TupleOptions): Value {
  return bind(op, [x, updates, indicesInput('', indices)], policyOf(options));
}

const SCATTER = 'x indices updates; badIndicesPolicy';

/** Replaces elements or slices. Of two updates of one place, the later wins. */
export const tensorScatterNdUpdate: ScatterOp = (...args) =>
  invoke('tensorScatterNdUpdate', SCATTER, args, (...given: [Arg, Arg, Arg, TupleOptions]) =>
    scatter('scatterUpdate', ...given),
  );

/** Adds to elements or slices. */
export const tensorScatterNdAdd: ScatterOp = (...args) =>
  invoke('tensorScatterNdAdd', SCATTER, args, (...given: [Arg, Arg, Arg, TupleOptions]) =>
    scatter('scatterAdd', ...given),
  );

/** Zeros of the given shape, with each of `updates` added where its tuple of indices says. */
export const scatterNd: <I extends Operand, U extends Operand>(
  indices: I,
  updates: U,
  shape: Integers,
  options?: TupleOptions,
) => Alike<U, I> = (...args) =>
  compose(
    'scatterNd',
    'indices updates shape; badIndicesPolicy',
    args,
    (indices: unknown, given: unknown, shape: unknown, options: TupleOptions) => {
      const updates = operand(given);
      return scatter(
        'scatterAdd',
        ops.zeros(shapeInput('', shape), { dtype: updates.dtype }),
        indices,
        updates,
        options,
      );
    },
  );

/** The slices of `x` where a bool mask is true. The mask covers some axes, from `axis` on, which become one. */
export const booleanMask: <X extends Operand, M extends Operand>(
  x: X,
  mask: M,
  axis?: number | AxisOptions,
) => Alike<X, M> = (...args) =>
  compose('booleanMask', 'x mask; axis', args, (tensor: unknown, given: unknown, { axis = 0 }: AxisOptions) => {
    const [x, mask] = [operand(tensor), requireKind(operand(given, 'bool'), 'bool')];
    const first = x.shape === null ? integer('axis', axis, 0) : axisWithin('axis', axis, x.shape.length);
    const end = first + rankOf('mask', mask);
    if (end === first || !couldMatch(x.shape?.slice(first, end) ?? null, mask.shape)) {
      const shapes = `mask has shape ${formatShape(mask.shape)} and x ${formatShape(x.shape)}`;
      refuse('INVALID_SHAPE', '', `${shapes}, but the mask must match the axes of x from ${first} on`);
    }
    const sizes = (begin: number, count: number): Value => ops.slice(ops.shape(x), [begin], [count]);
    const flat = ops.reshape(x, ops.concat([sizes(0, first), [ops.size(mask)], sizes(end, -1)], 0));
    const places = ops.reshape(ops.nonZero(ops.reshape(mask, [-1])), [-1]);
    return ops.gather(flat, places, first);
  });

/** The two forms of {@link where}. */
export interface WhereOp {
  /** The indices of the elements that are true or not zero, a row for each. */
  <C extends Operand>(condition: C, options?: NameOption): Result<C, 'int64'>;
  /** The two values by name. */
  <C extends Operand, X extends Operand, Y extends Operand>(
    condition: C,
    options: NameOption & { x: X; y: Y },
  ): Alike<X | Y, C>;
  /** Elements of `x` where the condition is true, and of `y` elsewhere. All three broadcast. */
  <C extends Operand, X extends Operand, Y extends Operand>(
    condition: C,
    x: X,
    y: Y,
    options?: Naming,
  ): Alike<X | Y, C>;
}

/**
 * Chooses between `x` and `y` by a condition; or without them, lists where the condition holds.
 * @example
 * ```js
 * tf.where([true, false], [1, 2], 0).toArray(); // => [1, 0]
 * ```
 */
export const where: WhereOp = (...args: unknown[]): never =>
  invoke('where', 'condition; x y', args, (condition: Arg, { x, y }: { x?: Arg; y?: Arg }) => {
    if (x === undefined && y === undefined && !(args.length > 2)) return ops.nonZero(condition);
    if (x === undefined || y === undefined)
      reject(x === undefined ? 'x' : 'y', 'given, or else neither x nor y', undefined);
    return ops.where(condition, x, y);
  });
