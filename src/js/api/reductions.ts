import type { Arg } from '../graph/dispatch/bind.js';
import { bind } from '../graph/dispatch/bind.js';
import { isPlain } from '../graph/dispatch/context.js';
import { axisInput } from '../graph/dispatch/integers.js';
import type {
  Alike,
  Asked,
  DTypeArgument,
  Integer,
  Integers,
  NameOption,
  Naming,
  Operand,
  Result,
} from '../graph/operand-types.js';
import * as ops from '../lib/ops.js';
import { reduceDirect } from '../runtime/core/direct.js';
import type { OpName } from '../runtime/core/op-table.js';
import { opNamed } from '../runtime/core/op-table.js';
import { type DTypeLike, optionalType } from '../runtime/dtypes.js';
import { publish } from '../runtime/scope.js';
import { Tensor } from '../runtime/tensor.js';
import { reduceWith } from './calling/axes.js';
import { invoke } from './calling/invoke.js';
import { floatInput } from './calling/operands.js';

/** Options of a reduction. */
export interface ReduceOptions extends NameOption {
  /** The axes to combine, which are all by default. */
  axis?: Integers | null;
  /** Keeps those axes, with size 1. */
  keepdims?: boolean;
}

/** Combines elements along the given axes, or along all. With `keepdims` those stay, with size 1. */
export type ReduceOp = <X extends Operand>(
  x: X,
  axis?: Integers | null | ReduceOptions,
  keepdims?: boolean | ReduceOptions,
  options?: Naming,
) => Alike<X>;

/** Options of a function that works along one axis. */
export interface AxisOptions extends NameOption {
  /** A negative one counts from the last. */
  axis?: Integer | null;
}

/** Options of {@link argMax} and {@link argMin}. */
export interface ArgExtremeOptions<D extends DTypeLike = DTypeLike> extends AxisOptions {
  /** int64 by default. */
  outputType?: D;
}

/** The index of the first extreme along an axis, which is 0 by default. It is int64 unless `outputType` says otherwise. */
export type ArgExtremeOp = <X extends Operand, D extends DTypeLike = never>(
  x: X,
  axis?: Integer | null | ArgExtremeOptions<D>,
  outputType?: DTypeArgument<D> | ArgExtremeOptions<D>,
  options?: Naming,
) => Result<X, Asked<D, 'int64'>>;

/** Options of {@link cumsum} and {@link cumprod}. */
export interface CumsumOptions extends AxisOptions {
  /** Leaves each element out of its own total. */
  exclusive?: boolean;
  /** Runs from the end. */
  reverse?: boolean;
}

/** A running total along an axis, which is 0 by default. */
export type ScanOp = <X extends Operand>(
  x: X,
  axis?: Integer | CumsumOptions,
  exclusive?: boolean | CumsumOptions,
  reverse?: boolean | CumsumOptions,
) => Alike<X>;

/** An op along one axis, which is the last by default. */
export type AxisOp = <X extends Operand>(x: X, axis?: Integer | null | AxisOptions, options?: Naming) => Alike<X>;

function reduction<Results>(op: OpName, args: readonly unknown[]): Results {
  if (args.length === 1 && args[0] instanceof Tensor && isPlain()) {
    const result = reduceDirect(opNamed(op), args[0].storedFor(op));
    if (result !== undefined) return publish(result) as Results;
  }
  return invoke(op, 'x; axis keepdims', args, (x: Arg, { axis, keepdims }: ReduceOptions) =>
    reduceWith(op, op === 'reduceMean' ? floatInput(x) : x, axis, keepdims),
  );
}

function argExtreme<Results>(op: OpName, args: readonly unknown[]): Results {
  return invoke(op, 'x; axis outputType', args, (x: Arg, { axis = 0, outputType }: ArgExtremeOptions) =>
    bind(op, [x, axisInput(op, axis)], { dtype: optionalType(op, outputType) }),
  );
}

function scan<Results>(op: OpName, args: readonly unknown[]): Results {
  return invoke(op, 'x; axis exclusive reverse', args, (x: Arg, { axis = 0, exclusive, reverse }: CumsumOptions) =>
    bind(op, [x, axisInput(op, axis)], { exclusive, reverse }),
  );
}

/**
 * The sum. Floats are summed pairwise, in at least float32, and integers wrap.
 * @param axis - The axes to sum over, which are all by default
 * @param keepdims - Keeps those axes, with size 1
 * @example
 * ```js
 * tf.reduceSum([[1, 2], [3, 4]], 1).toArray(); // => [3, 7]
 * ```
 */
export const reduceSum: ReduceOp = (...args) => reduction('reduceSum', args);
/** The product. Integers wrap. */
export const reduceProd: ReduceOp = (...args) => reduction('reduceProd', args);
/**
 * The mean. That of plain whole numbers is float32. That of an integer tensor is truncated, as in TensorFlow.
 * @param axis - The axes to average over, which are all by default
 * @param keepdims - Keeps those axes, with size 1
 * @example
 * ```js
 * tf.reduceMean([1, 2]).item(); // => 1.5
 * ```
 */
export const reduceMean: ReduceOp = (...args) => reduction('reduceMean', args);
/** The greatest element, or NaN if there is one. */
export const reduceMax: ReduceOp = (...args) => reduction('reduceMax', args);
/** The least element, or NaN if there is one. */
export const reduceMin: ReduceOp = (...args) => reduction('reduceMin', args);
/** Whether any bool is true. */
export const reduceAny: ReduceOp = (...args) => reduction('reduceAny', args);
/** Whether every bool is true. */
export const reduceAll: ReduceOp = (...args) => reduction('reduceAll', args);
/**
 * The index of the greatest element along an axis.
 * @param axis - 0 by default; -1 is the last, where class scores usually are
 * @example
 * ```js
 * tf.argMax([[0.1, 0.9]], -1).toArray(); // => [1n]
 * ```
 */
export const argMax: ArgExtremeOp = (...args) => argExtreme('argMax', args);
/** The index of the least element along an axis. */
export const argMin: ArgExtremeOp = (...args) => argExtreme('argMin', args);
/** The running sum along an axis, which is 0 by default. */
export const cumsum: ScanOp = (...args) => scan('cumsum', args);
/** The running product along an axis, which is 0 by default. */
export const cumprod: ScanOp = (...args) => scan('cumprod', args);

/**
 * `exp(x)` over its sum along an axis, which is the last by default. Large values do not overflow.
 * @example
 * ```js
 * tf.softmax([0, 0]).toArray(); // => [0.5, 0.5]
 * ```
 */
export const softmax: AxisOp = (...args) =>
  invoke('softmax', 'x; axis', args, (x: Arg, { axis = -1 }: AxisOptions) =>
    ops.softmax(x, axisInput('softmax', axis)),
  );
