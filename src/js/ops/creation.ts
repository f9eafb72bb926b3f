import { checkBytes } from '../arguments.js';
import { apply, withInputs } from '../dispatch/bind.js';
import { defaultGraph } from '../dispatch/context.js';
import { type Input, readInput, withStored } from '../dispatch/inputs.js';
import { knownShape, shapeInput } from '../dispatch/integers.js';
import { type DTypeLike, optionalType, resolveType, type TypeRecord } from '../dtypes.js';
import { formatShape, refuse } from '../errors.js';
import { GraphNode } from '../graph/node.js';
import { bytesOf, release } from '../runtime/cells.js';
import { opNamed } from '../runtime/op-table.js';
import { allocateStored, type Stored, sizeOf, viewOf } from '../runtime/stored.js';
import { publish } from '../scope.js';
import type { Tensor } from '../tensor.js';
import type { Integers, Operand, Result } from './types.js';

/** A tensor for the user, or inside `asDefault` a constant node. The caller still releases `stored`. */
function offer(stored: Stored, shape: readonly number[]): Tensor | GraphNode {
  const graph = defaultGraph();
  return graph ? graph.builder.addConstant({ ...stored, shape }) : publish(viewOf(stored, shape));
}

/** One value fills the shape, as in TensorFlow; more must match it. */
function shapedConstant(input: Input, shape: number[]): Tensor | GraphNode {
  const on = (name: string, ...inputs: unknown[]): Tensor => apply<Tensor>(opNamed(name, 'constant'), inputs);
  if (input instanceof GraphNode) return on('reshape', input, shape);
  const [given, needed] = [sizeOf(input.shape), sizeOf(shape)];
  if (given === needed) return withStored('constant', [input], ([stored]) => offer(stored, shape));
  if (given !== 1) {
    refuse('INVALID_SHAPE', 'constant', `there are ${given} values, but shape ${formatShape(shape)} needs ${needed}`);
  }
  return on('broadcastTo', input, shapeInput('constant', shape));
}

/**
 * A tensor of the given values. Without a dtype, booleans give bool, whole numbers int32 (int64 if one needs it),
 * BigInts int64, other numbers float32, and a typed array its own type. JavaScript cannot tell `2.0` from `2`, so
 * `constant([1.0, 2.0])` is int32. A value that an integer dtype cannot hold is refused.
 */
export function constant<X extends Operand>(values: X, dtype?: DTypeLike, shape?: Integers): Result<X> {
  const type = optionalType('constant', dtype);
  const sizes = shape === undefined ? undefined : knownShape('constant', shape);
  return withInputs('constant', [readInput('constant', values, type)], ([input]) => {
    if (sizes !== undefined) return shapedConstant(input, sizes);
    return input instanceof GraphNode
      ? input
      : withStored('constant', [input], ([stored]) => offer(stored, stored.shape));
  }) as Result<X>;
}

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

/** A tensor from a copy of its little-endian storage, as {@link Tensor.bytes} gives it. */
export function fromBytes(bytes: ArrayBufferLike | ArrayBufferView, dtype: DTypeLike, shape: Integers): Tensor {
  const source = checkBytes('fromBytes', bytes);
  const type = resolveType('fromBytes', dtype);
  const sizes = knownShape('fromBytes', shape);
  if (type.info.kind === 'other')
    refuse('INVALID_DTYPE', 'fromBytes', `${type.name} has no bytes; use a numeric dtype`);
  const needed = sizeOf(sizes) * type.info.bytes;
  if (source.length !== needed) {
    const wanted = `${type.name} of shape ${formatShape(sizes)} needs ${needed}`;
    refuse('INVALID_SHAPE', 'fromBytes', `there are ${source.length} bytes, but ${wanted}`);
  }
  const stored = allocateStored('fromBytes', type, sizes);
  try {
    bytesOf(stored.cell).set(source);
    normalizeBytes(bytesOf(stored.cell), type);
    return offer(stored, sizes) as Tensor;
  } finally {
    release(stored.cell);
  }
}

/** A tensor of one number, float32 unless another dtype is given. */
export type FilledOp = <S extends Integers>(shape: S, dtype?: DTypeLike) => Result<S>;
/** A tensor of one number, with the shape of `x`, and its dtype unless another is given. */
export type FilledLikeOp = <X extends Operand>(x: X, dtype?: DTypeLike) => Result<X>;

function filled(name: string): FilledOp {
  const op = opNamed(name);
  return (shape, dtype) => apply(op, [shapeInput(name, shape)], { dtype: optionalType(name, dtype) });
}

function filledLike(name: string): FilledLikeOp {
  const op = opNamed(name);
  return (x, dtype) => apply(op, [x], { dtype: optionalType(name, dtype) });
}

/** Zeros of the given shape, float32 by default. */
export const zeros: FilledOp = filled('zeros');
/** Ones of the given shape, float32 by default. */
export const ones: FilledOp = filled('ones');
/** Zeros with the shape of `x`, in its dtype or any of the 28 numeric ones. */
export const zerosLike: FilledLikeOp = filledLike('zerosLike');
/** Ones with the shape of `x`, in its dtype or any of the 28 numeric ones: `onesLike(x, 5)` is int16. */
export const onesLike: FilledLikeOp = filledLike('onesLike');
/** {@link onesLike}, by its name in Python. */
export const ones_like: FilledLikeOp = onesLike;

/** One value, repeated over a shape. Without a dtype, it has the one that {@link constant} would give the value. */
export function fill<S extends Integers, X extends Operand>(shape: S, value: X, dtype?: DTypeLike): Result<S | X> {
  return apply(opNamed('fill'), [readInput('fill', value, optionalType('fill', dtype)), shapeInput('fill', shape)]);
}

/** The numbers from `start` up to, but without, `limit`, `delta` apart. `range(n)` counts from 0 to `n - 1`. */
export function range<A extends Operand, B extends Operand = number, C extends Operand = number>(
  start: A,
  limit?: B,
  delta?: C,
  dtype?: DTypeLike,
): Result<A | B | C> {
  const type = optionalType('range', dtype);
  const bounds = [...(limit === undefined ? [0, start] : [start, limit]), delta === undefined ? 1 : delta];
  const inputs = bounds.map((bound) => readInput('range', bound, type));
  return apply(opNamed('range'), inputs);
}
