import type { Arg } from '../graph/dispatch/bind.js';
import { bind, type Value } from '../graph/dispatch/bind.js';
import {
  axisInput,
  integersInput,
  knownAxis,
  knownIntegers,
  settingInput,
  shapeInput,
} from '../graph/dispatch/integers.js';
import type {
  Alike,
  Asked,
  Integer,
  Integers,
  NameOption,
  Naming,
  Operand,
  Result,
  UnaryFunction,
} from '../graph/operand-types.js';
import * as ops from '../lib/ops.js';
import type { OpName } from '../runtime/core/op-table.js';
import { type DTypeLike, optionalType } from '../runtime/dtypes.js';
import { tidy } from '../runtime/scope.js';
import { invoke } from './calling/invoke.js';
import { flag, listOf, operand } from './calling/operands.js';
import type { AxisOptions, ReduceOptions } from './reductions.js';

/** The option of a function that gives sizes or positions. */
export interface OutTypeOptions<D extends DTypeLike = DTypeLike> extends NameOption {
  /** int32, which is the default, or int64. */
  outType?: D | null;
}

/** Describes a tensor, in int32 unless int64 is asked for. */
export type InspectOp = <X extends Operand, D extends DTypeLike = never>(
  x: X,
  outType?: D | OutTypeOptions<D>,
  options?: Naming | readonly unknown[],
) => Result<X, Asked<D, 'int32'>>;

function inspect<Results>(op: OpName, args: readonly unknown[]): Results {
  return invoke(op, 'x; outType', args, (x: Arg, { outType }: OutTypeOptions) =>
    bind(op, [x], { dtype: optionalType(op, outType) }),
  );
}

function single<Results>(op: OpName, args: readonly unknown[]): Results {
  return invoke(op, 'x', args, (x: Arg) => bind(op, [x]));
}

/** The number of elements, as a scalar. */
export const size: InspectOp = (...args) => inspect('size', args);
/** The size of each axis, as a vector. */
export const shape: InspectOp = (...args) => inspect('shape', args);
/** The number of axes, as an int32 scalar. */
export const rank: <X extends Operand>(x: X, options?: Naming) => Result<X, 'int32'> = (...args) =>
  single('rank', args);
/** The same values, with no copy. In a graph it is a node to name, feed or fetch. */
export const identity: UnaryFunction = (...args) => single('identity', args);

/**
 * The same elements in another shape, with no copy. One size may be -1, to be worked out.
 * @example
 * ```js
 * tf.reshape([1, 2, 3, 4], [-1, 2]).toArray(); // => [[1, 2], [3, 4]]
 * ```
 */
export const reshape: <X extends Operand, S extends Integers>(x: X, shape: S, options?: Naming) => Alike<X, S> = (
  ...args
) => invoke('reshape', 'x shape', args, (x: Arg, sizes: unknown) => ops.reshape(x, shapeInput('reshape', sizes)));

/** Options of {@link transpose}. */
export interface TransposeOptions extends NameOption {
  /** For each axis of the result, the axis of `x` that it is. */
  perm?: Integers | null;
  /** Conjugates complex numbers too. */
  conjugate?: boolean;
}

/**
 * Reorders the axes: axis `i` of the result is axis `perm[i]` of `x`. By default they are reversed.
 * @example
 * ```js
 * tf.transpose(tf.zeros([1, 2, 3]), [2, 0, 1]).shape; // => [3, 1, 2]
 * ```
 */
export const transpose: <X extends Operand>(
  x: X,
  perm?: Integers | null | TransposeOptions,
  conjugate?: boolean | TransposeOptions,
) => Alike<X> = (...args) =>
  invoke('transpose', 'x; perm conjugate', args, (x: Arg, { perm, conjugate }: TransposeOptions) => {
    const reorder = (input: Arg): Value =>
      bind('transpose', perm === undefined ? [input] : [input, settingInput('transpose', 'perm', perm)]);
    if (!flag('conjugate', conjugate)) return reorder(x);
    return tidy(() => {
      const z = operand(x);
      return reorder(z.type.info.kind === 'complex' ? ops.conj(z) : z);
    });
  });

/**
 * Adds an axis of size 1, with no copy.
 * @param axis - Where the new axis goes: 0 for a batch, and -1 for last
 * @example
 * ```js
 * tf.expandDims([1, 2], 0).shape; // => [1, 2]
 * ```
 */
export const expandDims: <X extends Operand>(x: X, axis: Integer, options?: Naming) => Alike<X> = (...args) =>
  invoke('expandDims', 'x axis', args, (x: Arg, axis: unknown) => ops.expandDims(x, axisInput('expandDims', axis)));

/** Removes the given axes of size 1, or all of them, with no copy. */
export const squeeze: <X extends Operand>(
  x: X,
  axis?: number | readonly number[] | null | Omit<ReduceOptions, 'keepdims'>,
  options?: Naming,
) => Alike<X> = (...args) =>
  invoke('squeeze', 'x; axis', args, (x: Arg, { axis = [] }: ReduceOptions) =>
    ops.squeeze(x, { axes: knownIntegers('squeeze', 'axis', axis) }),
  );

/**
 * The block of `size` elements that starts at `begin`, each given per axis. A size of -1 takes the rest.
 * @example
 * ```js
 * tf.slice([[1, 2, 3], [4, 5, 6]], [0, 1], [1, -1]).toArray(); // => [[2, 3]]
 * ```
 */
export const slice: <X extends Operand, B extends Integers, S extends Integers>(
  x: X,
  begin: B,
  size: S,
  options?: Naming,
) => Alike<X, B | S> = (...args) =>
  invoke('slice', 'x begin size', args, (x: Arg, begin: unknown, sizes: unknown) =>
    ops.slice(
      x,
      integersInput('slice', 'begin', begin, 'INVALID_ARGUMENT'),
      integersInput('slice', 'size', sizes, 'INVALID_ARGUMENT'),
    ),
  );

/**
 * Joins tensors along an axis that they have.
 * @param tensors - They have one dtype, and one shape but for `axis`
 * @example
 * ```js
 * tf.concat([[1, 2], [3]], 0).toArray(); // => [1, 2, 3]
 * ```
 */
export const concat: <const Xs extends readonly Operand[]>(
  tensors: Xs,
  axis: Integer,
  options?: Naming,
) => Alike<Xs[number]> = (...args) =>
  invoke('concat', 'tensors axis', args, (tensors: unknown, axis: unknown) =>
    ops.concat(listOf('tensors', tensors), axisInput('concat', axis)),
  );

/**
 * Joins tensors of one shape along a new axis, which is the first by default.
 * @example
 * ```js
 * tf.stack([[1, 2], [3, 4]], 1).toArray(); // => [[1, 3], [2, 4]]
 * ```
 */
export const stack: <const Xs extends readonly Operand[]>(
  tensors: Xs,
  axis?: number | AxisOptions,
  options?: Naming,
) => Alike<Xs[number]> = (...args) =>
  invoke('stack', 'tensors; axis', args, (tensors: unknown, { axis = 0 }: AxisOptions) =>
    ops.stack(listOf('tensors', tensors), { axis: knownAxis('stack', axis) }),
  );

/** Repeats `x` along its missing axes and those of size 1. */
export const broadcastTo: <X extends Operand, S extends Integers>(x: X, shape: S, options?: Naming) => Alike<X, S> = (
  ...args
) =>
  invoke('broadcastTo', 'x shape', args, (x: Arg, sizes: unknown) =>
    ops.broadcastTo(x, shapeInput('broadcastTo', sizes)),
  );
