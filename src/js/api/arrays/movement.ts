// Functions that rearrange, repeat, pad or cut up a tensor.

import type { Arg } from '../../graph/dispatch/bind.js';
import { bind, bindAll } from '../../graph/dispatch/bind.js';
import { axisInput, indicesInput, settingInput } from '../../graph/dispatch/integers.js';
import type { Alike, Integer, Integers, NameOption, Naming, Operand } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { countUpTo, inDType, sizeAlong } from '../../lib/scalars.js';
import { compose, invoke } from '../calling/invoke.js';
import { axisWithin, choice, indexOperand, integer, operand, reject, requireKind } from '../calling/operands.js';
import type { AxisOptions } from '../reductions.js';

/** Options of {@link pad}. */
export interface PadOptions extends NameOption {
  /** `'CONSTANT'` by default. The other two mirror the tensor, without its edge or with it. */
  mode?: 'CONSTANT' | 'REFLECT' | 'SYMMETRIC' | 'constant' | 'reflect' | 'symmetric';
  /** 0 by default. */
  constantValues?: Operand;
}

/**
 * Adds elements at the edges. `paddings` has a pair `[before, after]` for each axis.
 * @param paddings - `[before, after]` for each axis
 * @example
 * ```js
 * tf.pad([1, 2], [[1, 2]]).toArray(); // => [0, 1, 2, 0, 0]
 * ```
 */
export const pad: <X extends Operand>(x: X, paddings: Operand, options?: PadOptions) => Alike<X> = (...args) =>
  compose(
    'pad',
    'x paddings; mode constantValues',
    args,
    (given: unknown, paddings: unknown, { mode = 'CONSTANT', constantValues }: PadOptions) => {
      const how = choice('mode', typeof mode === 'string' ? mode.toUpperCase() : mode, [
        'CONSTANT',
        'REFLECT',
        'SYMMETRIC',
      ]);
      const x = operand(given);
      const inputs = [x, constantValues ?? (x.dtype === 'string' ? '' : 0), indicesInput('', paddings)];
      return how === 'CONSTANT' ? bind('pad', inputs) : bind('mirrorPad', inputs, { mode: how });
    },
  );

/**
 * Repeats the whole tensor along each axis.
 * @param multiples - How many copies along each axis
 * @example
 * ```js
 * tf.tile([1, 2], [2]).toArray(); // => [1, 2, 1, 2]
 * ```
 */
export const tile: <X extends Operand, M extends Integers>(x: X, multiples: M, options?: Naming) => Alike<X, M> = (
  ...args
) =>
  invoke('tile', 'x multiples', args, (x: Arg, multiples: unknown) =>
    ops.tile(x, settingInput('', 'multiples', multiples)),
  );

/** Repeats each slice along an axis, all alike or each by its own count. Without an axis, `x` is flattened. */
export const repeat: <X extends Operand, R extends Operand>(
  x: X,
  repeats: R,
  axis?: Integer | AxisOptions,
) => Alike<X, R> = (...args) =>
  compose('repeat', 'x repeats; axis', args, (given: unknown, repeats: unknown, { axis }: AxisOptions) => {
    const source = operand(given);
    const x = axis === undefined || source.shape?.length === 0 ? ops.reshape(source, [-1]) : source;
    const along = integer('axis', axis ?? 0);
    if (typeof repeats === 'number') {
      const total = ops.multiply(sizeAlong(x, along), integer('repeats', repeats, 0));
      return ops.gather(x, ops.floorDiv(countUpTo(total), repeats), along);
    }
    const counts = inDType(requireKind(indexOperand(repeats), 'int', 'uint'), 'int32');
    const isValid = ops.assert(ops.greaterEqual(counts, 0), 'repeats must be 0 or more');
    const each = ops.broadcastTo(ops.where(isValid, counts, 0), [sizeAlong(x, along)]);
    const places = countUpTo(ops.reduceSum(each));
    return ops.gather(x, ops.searchSorted(ops.cumsum(each, 0), places, { right: true }), along);
  });

/** Reverses the given axes. */
export const reverse: <X extends Operand>(x: X, axis: Integers, options?: Naming) => Alike<X> = (...args) =>
  invoke('reverse', 'x axis', args, (x: Arg, axis: unknown) =>
    ops.reverse(x, settingInput('', 'axis', typeof axis === 'number' ? [axis] : axis)),
  );

/** Options of {@link reverseSequence}. */
export interface SequenceOptions extends NameOption {
  /** The axis that is reversed, which must be given. */
  seqAxis: number;
  /** 0 by default. */
  batchAxis?: number | null;
}

/** Reverses the first `seqLengths[i]` steps of each sequence `i` in a batch. */
export const reverseSequence: <X extends Operand, L extends Operand>(
  x: X,
  seqLengths: L,
  options: SequenceOptions,
) => Alike<X, L> = (...args) =>
  invoke(
    'reverseSequence',
    'x seqLengths; seqAxis batchAxis',
    args,
    (x: Arg, lengths: unknown, { seqAxis, batchAxis }: SequenceOptions) =>
      ops.reverseSequence(x, indicesInput('', lengths), {
        seqAxis: integer('seqAxis', seqAxis),
        batchAxis: batchAxis ?? undefined,
      }),
  );

/** Shifts elements along axes, and brings those that fall off one end in at the other. */
export const roll: <X extends Operand>(x: X, shift: Integers, axis: Integers, options?: Naming) => Alike<X> = (
  ...args
) =>
  invoke('roll', 'x shift axis', args, (x: Arg, shift: unknown, axis: unknown) =>
    ops.roll(x, settingInput('', 'shift', shift), settingInput('', 'axis', axis)),
  );

/** Options of {@link split} and {@link unstack}. */
export interface PartsOptions extends AxisOptions {
  /** How many parts there are, for a graph that cannot tell. */
  num?: number | null;
}

function countParts(num: unknown, known: number | null | undefined): number {
  const count = integer('num', num ?? known ?? reject('num', 'given, as the number of parts is not known', num), 0);
  return count === (known ?? count) ? count : reject('num', `the number of parts, ${known}`, num);
}

/**
 * Cuts along an axis, 0 by default, into a number of equal parts or into parts of the given sizes, of which one may be -1.
 * @example
 * ```js
 * tf.split([1, 2, 3], [1, 2]).map((part) => part.toArray()); // => [[1], [2, 3]]
 * ```
 */
export const split: <X extends Operand>(x: X, numOrSizeSplits: Integers, axis?: Integer | PartsOptions) => Alike<X>[] =
  (...args) =>
    compose('split', 'x numOrSizeSplits; axis num', args, (x: Arg, parts: unknown, { axis = 0, num }: PartsOptions) => {
      const inputs = [x, axisInput('', axis)];
      const sizes = typeof parts === 'object' ? indexOperand(parts) : undefined;
      if (sizes === undefined || sizes.shape?.length === 0)
        return bindAll('split', inputs, { count: integer('numOrSizeSplits', parts, 1) });
      return bindAll('split', [...inputs, sizes], { count: countParts(num, sizes.shape?.[0]) });
    });

/** The slices along an axis, 0 by default, each without that axis. */
export const unstack: <X extends Operand>(x: X, options?: PartsOptions) => Alike<X>[] = (...args) =>
  compose('unstack', 'x; ; num axis', args, (given: unknown, { axis = 0, num }: PartsOptions) => {
    const x = operand(given);
    const along = x.shape === null ? integer('axis', axis) : axisWithin('axis', axis, x.shape.length);
    const count = countParts(num, x.shape?.[along]);
    return count === 0 ? [] : ops.unstack(x, { axis: along, count });
  });
