// Tensors that follow a pattern.

import { bind, type Value } from '../../graph/dispatch/bind.js';
import { readInput } from '../../graph/dispatch/inputs.js';
import { indicesInput, settingInput, shapeInput } from '../../graph/dispatch/integers.js';
import type {
  Alike,
  Asked,
  DTypeOf,
  DTypeOptions,
  Integer,
  NameOption,
  Operand,
  QuotientOf,
  Result,
} from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { countUpTo, inDType } from '../../lib/scalars.js';
import { type DTypeLike, optionalType, typeNamed } from '../../runtime/dtypes.js';
import { gathered } from '../../runtime/signature.js';
import { compose } from '../calling/invoke.js';
import {
  axisWithin,
  choice,
  dtypeOr,
  indexOperand,
  operand,
  operandsAlike,
  rankOf,
  requireKind,
} from '../calling/operands.js';
import { add, divide, equal, less, maximum, multiply, subtract } from '../elementwise.js';
import type { AxisOptions } from '../reductions.js';

const count = (value: unknown): Value => inDType(requireKind(operand(shapeInput('', value)), 'int', 'uint'), 'int32');

/** `num` evenly spaced values from `start` to `stop`, along a new axis that is the first by default. */
export const linspace: <A extends Operand, B extends Operand>(
  start: A,
  stop: B,
  num: Integer,
  options?: AxisOptions,
) => Result<A | B, QuotientOf<DTypeOf<A | B>>> = (...args) =>
  compose(
    'linspace',
    'start stop num; ; axis',
    args,
    (start: unknown, stop: unknown, num: unknown, { axis = 0 }: AxisOptions) => {
      const [first, last] = operandsAlike([start, stop], 'float32');
      const span = subtract(last, first);
      const rank = rankOf('start', span) + 1;
      const along = axisWithin('axis', axis, rank);
      const places = ops.reshape(
        countUpTo(count(num)),
        Array.from({ length: rank }, (_, i) => (i === along ? -1 : 1)),
      );
      const steps = maximum(subtract(count(num), 1), 1);
      const delta = ops.expandDims(divide(span, inDType(steps, span.dtype)), along);
      const [from, to] = [first, last].map((end) =>
        ops.expandDims(ops.broadcastTo(inDType(end, delta.dtype), ops.shape(span)), along),
      );
      return ops.where(equal(places, steps), to, add(from, multiply(delta, inDType(places, delta.dtype))));
    },
  );

/** Options of {@link meshgrid}. */
export interface MeshgridOptions extends NameOption {
  /** `'xy'`, the default, swaps the first two axes, as a plot does; `'ij'` keeps the order of the vectors. */
  indexing?: 'xy' | 'ij';
}

/** For each vector, its values spread over the grid of them all. */
export const meshgrid: <Xs extends (Operand | MeshgridOptions)[]>(
  ...vectors: Xs
) => Alike<Extract<Xs[number], Operand>>[] = (...args) =>
  compose(
    'meshgrid',
    'vectors; ; indexing',
    gathered(args, 0),
    (given: unknown[], { indexing = 'xy' }: MeshgridOptions) => {
      const vectors = operandsAlike(given);
      const axes = vectors.map((_, i) => i);
      if (choice('indexing', indexing, ['xy', 'ij']) === 'xy' && axes.length > 1) axes.splice(0, 2, 1, 0);
      const shape = axes.map((axis) => ops.size(vectors[axis]));
      return vectors.map((vector, i) =>
        ops.broadcastTo(
          ops.reshape(
            vector,
            axes.map((axis) => (axis === i ? -1 : 1)),
          ),
          shape,
        ),
      );
    },
  );

/** Options of {@link oneHot}. */
export interface OneHotOptions<D extends DTypeLike = DTypeLike, On = Operand> extends DTypeOptions<D> {
  /** 1 by default. Without a dtype, the result has that of these two values. */
  onValue?: On;
  /** 0 by default. */
  offValue?: On;
  /** Where the new axis goes, which is last by default. */
  axis?: number | null;
}

/**
 * A new axis of size `depth`, which is on at each index and off elsewhere. It is float32 by default.
 * @param indices - The class of each row
 * @param depth - The number of classes
 * @example
 * ```js
 * tf.oneHot([2], 3).toArray(); // => [[0, 0, 1]]
 * ```
 */
export const oneHot: <I extends Operand, D extends DTypeLike = never, On extends Operand = Float32Array>(
  indices: I,
  depth: Integer,
  options?: OneHotOptions<D, On>,
) => Result<I, Asked<D, DTypeOf<On>>> = (...args) =>
  compose(
    'oneHot',
    'indices depth; onValue offValue axis dtype',
    args,
    (indices: unknown, depth: unknown, { onValue, offValue, axis, dtype }: OneHotOptions) => {
      const given = [onValue, offValue].filter((value) => value !== undefined);
      const type = optionalType('', dtype)?.name ?? (given.length === 0 ? 'float32' : operandsAlike(given)[0].dtype);
      const values = [onValue ?? 1, offValue ?? 0].map((value) => readInput('', value, typeNamed(type)));
      return bind('oneHot', [...values, indicesInput('', indices), settingInput('', 'depth', depth)], {
        axis: axis ?? undefined,
      });
    },
  );

/** A new last axis, whose first `lengths` entries are true. It is as long as the longest, or `maxlen`. */
export const sequenceMask: <L extends Operand, D extends DTypeLike = never>(
  lengths: L,
  maxlen?: Integer | (DTypeOptions<D> & { maxlen?: Integer | null }),
) => Result<L, Asked<D, 'bool'>> = (...args) =>
  compose(
    'sequenceMask',
    'lengths; maxlen dtype',
    args,
    (given: unknown, { maxlen, dtype }: DTypeOptions & { maxlen?: unknown }) => {
      const lengths = inDType(indexOperand(given), 'int64');
      const places = countUpTo(count(maxlen ?? maximum(ops.reduceMax(lengths), 0)), 'int64');
      return inDType(less(places, ops.expandDims(lengths, -1)), dtypeOr(dtype, 'bool'));
    },
  );
