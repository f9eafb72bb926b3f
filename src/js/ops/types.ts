import type { GraphNode } from '../graph/node.js';
import type { Tensor } from '../tensor.js';
import type { Scalar, TypedArray } from '../values/arrays.js';

/** A tensor, or anything that {@link constant} accepts. */
export type TensorLike = Tensor | Scalar | TypedArray | readonly TensorLike[];

/** What an op takes: a {@link TensorLike}, or graph nodes. */
export type Operand = TensorLike | GraphNode | readonly Operand[];

/** Integers, such as a shape or a seed. One number means a list of one. */
export type Integers =
  number | bigint | TypedArray | Tensor | GraphNode | readonly (number | bigint | Tensor | GraphNode)[];

/**
 * What an op gives for inputs of type `T`: a node if any of them is one, and otherwise a tensor.
 * Inside `graph.asDefault` the result is always a node, which types cannot show.
 */
export type Result<T> = 0 extends 1 & T
  ? Tensor
  : [Extract<T extends readonly (infer Item)[] ? Item : T, GraphNode>] extends [never]
    ? Tensor
    : GraphNode;

/** An op on each element of one tensor. */
export type UnaryOp = <X extends Operand>(x: X) => Result<X>;

/** An op on each pair of elements of two tensors, which have one dtype and broadcast against each other. */
export type BinaryOp = <X extends Operand, Y extends Operand>(x: X, y: Y) => Result<X | Y>;
