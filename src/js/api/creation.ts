import type { Arg } from '../graph/dispatch/bind.js';
import { apply, bind, type Value, withInputs } from '../graph/dispatch/bind.js';
import { type Input, readInput, withStored } from '../graph/dispatch/inputs.js';
import { checkSize, knownIntegers, knownShape, shapeInput } from '../graph/dispatch/integers.js';
import { GraphNode } from '../graph/node.js';
import type {
  Asked,
  DTypeArgument,
  DTypeOf,
  DTypeOptions,
  Given,
  Integers,
  Naming,
  Operand,
  Result,
} from '../graph/operand-types.js';
import * as ops from '../lib/ops.js';
import { checkBytes } from '../runtime/arguments.js';
import { bytesOf, release } from '../runtime/core/cells.js';
import type { OpName } from '../runtime/core/op-table.js';
import { opNamed } from '../runtime/core/op-table.js';
import { allocateStored, sizeOf } from '../runtime/core/stored.js';
import { type DType, type DTypeLike, optionalType, resolveType, type TypeRecord } from '../runtime/dtypes.js';
import { formatShape, refuse } from '../runtime/errors.js';
import type { Tensor } from '../runtime/tensor.js';
import { inferType, type Literal } from '../runtime/values/literal.js';
import { compose, invoke } from './calling/invoke.js';
import { tensorOrConstant } from './calling/operands.js';

/** Options of {@link constant}. */
export interface ConstantOptions<D extends DTypeLike = DTypeLike> extends DTypeOptions<D> {
  /** The shape to give the values, which one value fills. */
  shape?: Integers;
}

/** One value fills the shape, as in TensorFlow; more must match it. */
function shapedConstant(input: Input, shape: number[]): Tensor | GraphNode {
  const on = (name: OpName, ...inputs: unknown[]): Tensor => apply<Tensor>(opNamed(name, 'constant'), inputs);
  if (input instanceof GraphNode) return on('reshape', input, shape);
  const [given, needed] = [sizeOf(input.shape), sizeOf(shape)];
  if (given === needed) return withStored('constant', [input], ([stored]) => tensorOrConstant(stored, shape));
  if (given !== 1) {
    refuse('INVALID_SHAPE', 'constant', `there are ${given} values, but shape ${formatShape(shape)} needs ${needed}`);
  }
  return on('broadcastTo', input, shapeInput('constant', shape));
}

/**
 * A tensor of the given values. Without a dtype, booleans give bool, whole numbers int32 (int64 if one needs it),
 * BigInts int64, other numbers float32, and a typed array its own type. JavaScript cannot tell `2.0` from `2`, so
 * `constant([1.0, 2.0])` is int32. A value that an integer dtype cannot hold is refused.
 * @param dtype - By default bool, int32 for whole numbers, and otherwise float32
 * @param shape - Lays the values out anew, or repeats a single one
 * @example
 * ```js
 * tf.constant([[1, 2], [3, 4]]).dtype; // => 'int32'
 * tf.constant(1, 'float32', [2]).toArray(); // => [1, 1]
 * ```
 */
export const constant: <X extends Operand, D extends DTypeLike = never>(
  values: X,
  dtype?: DTypeArgument<D> | ConstantOptions<D>,
  shape?: Integers | ConstantOptions<never>,
  options?: Naming,
) => Result<X, Asked<D, DTypeOf<X>>> = (...args) =>
  invoke('constant', 'values; dtype shape', args, (values: unknown, { dtype, shape }: ConstantOptions) => {
    const type = optionalType('constant', dtype);
    const sizes = shape === undefined ? undefined : knownShape('constant', shape);
    return withInputs('constant', [readInput('constant', values, type)], ([input]) => {
      if (sizes !== undefined) return shapedConstant(input, sizes);
      if (input instanceof GraphNode) return input;
      return withStored('constant', [input], ([stored]) => tensorOrConstant(stored, stored.shape));
    });
  });

/** Kernels rely on a bool being 0 or 1, and on a 4-bit value having a clear high nibble. */
function normalizeBytes(bytes: Uint8Array, { name, info }: TypeRecord): void {
  if (name === 'bool') for (let i = 0; i < bytes.length; i++) bytes[i] = bytes[i] === 0 ? 0 : 1;
  for (let i = 0; info.bits === 4 && i < bytes.length; i++) {
    // NumPy's int4 may extend the sign through the byte.
    if (bytes[i] > 15 && !(name === 'int4' && bytes[i] >= 0xf8)) {
      const rule = `${name} takes a byte for each value, in the low nibble; unpack the values first`;
      refuse('INVALID_VALUE', 'fromBytes', `byte ${i} is ${bytes[i]}, but ${rule}`);
    }
    bytes[i] &= 15;
  }
}

/** The shape, with its one size of -1 worked out from the number of elements. */
function completedShape(shape: unknown, elements: number): number[] {
  const sizes = knownIntegers('fromBytes', 'each size of the shape', shape);
  const open = sizes.indexOf(-1);
  const given = sizes.map((size, axis) => (axis === open ? 1 : checkSize('fromBytes', size)));
  if (open >= 0) given[open] = Math.floor(elements / Math.max(sizeOf(given), 1));
  return given;
}

/**
 * A tensor from a copy of its little-endian storage, as {@link Tensor.bytes} gives it. One size may be -1, to be worked
 * out; without a shape it is a vector.
 */
export const fromBytes: <D extends DTypeLike = DTypeLike>(
  bytes: ArrayBufferLike | ArrayBufferView,
  dtype: D,
  shape?: Integers | Omit<ConstantOptions, 'dtype'>,
  options?: Naming,
) => Tensor<Asked<D>> = (...args) => invoke('fromBytes', 'bytes dtype; shape', args, copyBytes);

function copyBytes(bytes: unknown, dtype: unknown, { shape = -1 }: ConstantOptions): Value {
  const source = checkBytes('fromBytes', bytes);
  const type = resolveType('fromBytes', dtype);
  if (type.info.kind === 'other')
    refuse('INVALID_DTYPE', 'fromBytes', `${type.name} has no bytes; use a numeric dtype`);
  const sizes = completedShape(shape, source.length / type.info.bytes);
  const needed = sizeOf(sizes) * type.info.bytes;
  if (source.length !== needed) {
    const wanted = `${type.name} of shape ${formatShape(sizes)} needs ${needed}`;
    refuse('INVALID_SHAPE', 'fromBytes', `there are ${source.length} bytes, but ${wanted}`);
  }
  const stored = allocateStored('fromBytes', type, sizes);
  try {
    bytesOf(stored.cell).set(source);
    normalizeBytes(bytesOf(stored.cell), type);
    return tensorOrConstant(stored, sizes);
  } finally {
    release(stored.cell);
  }
}

/** A tensor of one number, float32 unless another dtype is given. */
export type FilledOp = <S extends Integers, D extends DTypeLike = never>(
  shape: S,
  dtype?: DTypeArgument<D> | DTypeOptions<D>,
  options?: Naming,
) => Result<S, Asked<D, 'float32'>>;
/** A tensor of one number, with the shape of `x`, and its dtype unless another is given. */
export type FilledLikeOp = <X extends Operand, D extends DTypeLike = never>(
  x: X,
  dtype?: DTypeArgument<D> | DTypeOptions<D>,
  options?: Naming,
) => Result<X, Asked<D, DTypeOf<X>>>;

function filled<Results>(op: OpName, args: readonly unknown[]): Results {
  return invoke(op, 'shape; dtype', args, (shape: unknown, { dtype }: DTypeOptions) =>
    bind(op, [shapeInput(op, shape)], { dtype: optionalType(op, dtype) }),
  );
}

function filledLike<Results>(op: OpName, args: readonly unknown[]): Results {
  return invoke(op, 'x; dtype', args, (x: Arg, { dtype }: DTypeOptions) =>
    bind(op, [x], { dtype: optionalType(op, dtype) }),
  );
}

/**
 * Zeros of the given shape, float32 by default.
 * @example
 * ```js
 * tf.zeros([2, 3]).shape; // => [2, 3]
 * ```
 */
export const zeros: FilledOp = (...args) => filled('zeros', args);
/** Ones of the given shape, float32 by default. */
export const ones: FilledOp = (...args) => filled('ones', args);
/** Zeros with the shape of `x`, in its dtype or any of the 28 numeric ones. The zero of strings is the empty one. */
export const zerosLike: FilledLikeOp = (...args) => filledLike('zerosLike', args);
/**
 * Ones with the shape of `x`, in its dtype or any of the 28 numeric ones: `onesLike(x, 5)` is int16.
 * @example
 * ```js
 * tf.onesLike([[5, 6]], 'bool').toArray(); // => [[true, true]]
 * ```
 */
export const onesLike: FilledLikeOp = (...args) => filledLike('onesLike', args);
/** {@link onesLike}, by its name in Python. */
export const ones_like: FilledLikeOp = onesLike;

/** One value, repeated over a shape. Without a dtype, it has the one that {@link constant} would give the value. */
export const fill: <S extends Integers, X extends Operand, D extends DTypeLike = never>(
  shape: S,
  value: X,
  dtype?: DTypeArgument<D> | DTypeOptions<D>,
  options?: Naming,
) => Result<S | X, Asked<D, DTypeOf<X>>> = (...args) =>
  invoke('fill', 'shape value; dtype', args, (shape: unknown, value: unknown, { dtype }: DTypeOptions) =>
    ops.fill(readInput('fill', value, optionalType('fill', dtype)), shapeInput('fill', shape)),
  );

/** Options of {@link range}. */
export interface RangeOptions<D extends DTypeLike = DTypeLike> extends DTypeOptions<D> {
  /** Where to stop. Without it, the first argument is the limit and the start is 0. */
  limit?: Operand | null;
  /** The step, 1 by default. */
  delta?: Operand;
}

const RANGE_PROMOTION: readonly DType[] = ['int32', 'int64', 'float32', 'float64'];

/** The dtype of the bounds that have one, or as in TensorFlow, the widest if they differ or a plain one needs it. */
function rangeDType(bounds: readonly unknown[]): DType {
  const inputs = bounds.map((bound) => readInput('range', bound));
  const dtypes = inputs.map((input) => (input.type ?? inferType('range', (input as Literal).sorts ?? 0)).name);
  const unranked = dtypes.find((dtype) => !RANGE_PROMOTION.includes(dtype));
  return unranked ?? RANGE_PROMOTION[Math.max(...dtypes.map((dtype) => RANGE_PROMOTION.indexOf(dtype)))];
}

/**
 * The numbers from `start` up to, but without, `limit`, `delta` apart. `range(n)` counts from 0 to `n - 1`.
 * @param start - The first value; or, alone, the limit of a range from 0
 * @param limit - It is never reached
 * @param delta - The step, 1 by default
 * @example
 * ```js
 * tf.range(1, 7, 2).toArray(); // => [1, 3, 5]
 * ```
 */
export const range: <
  A extends Operand,
  B extends Operand = number,
  C extends Operand = number,
  D extends DTypeLike = never,
>(
  start: A,
  limit?: B | null | RangeOptions<D>,
  delta?: C | RangeOptions<D>,
  dtype?: DTypeArgument<D> | DTypeOptions<D>,
  options?: Naming,
) => Result<A | Given<B> | Given<C>, Asked<D, DTypeOf<A> | DTypeOf<Given<B>> | DTypeOf<Given<C>>>> = (...args) =>
  compose('range', 'start; limit delta dtype', args, (start: Arg, { limit, delta = 1, dtype }: RangeOptions) => {
    const bounds = limit === undefined || limit === null ? [0, start, delta] : [start, limit, delta];
    const name = optionalType('range', dtype)?.name ?? rangeDType(bounds);
    const inputs = bounds.map((bound) => {
      const { type = resolveType('range', name) } = readInput('range', bound);
      return type.name === name ? readInput('range', bound, type) : ops.cast(bound, { dtype: name });
    });
    return bind('range', inputs);
  });
