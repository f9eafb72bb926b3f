import type { DType, DTypeLike } from '../runtime/data-type.js';
import type { Tensor } from '../runtime/tensor.js';
import type { Complex, Scalar, TypedArray } from '../runtime/values/arrays.js';
import type { IntegerArrays, PlainNumber } from '../runtime/values/static-types.js';
import type { GraphNode } from './node.js';

/** A tensor, or anything that {@link constant} accepts. */
export type TensorLike = Tensor | Scalar | TypedArray | readonly TensorLike[];

/** What an op takes: a {@link TensorLike}, or graph nodes. */
export type Operand = TensorLike | GraphNode | readonly Operand[];

/** One integer, which a graph may compute. */
export type Integer = number | bigint | Tensor | GraphNode;

/** Integers, such as a shape or a seed. One number means a list of one. */
export type Integers = Integer | TypedArray | readonly Integer[];

/**
 * What an op gives for inputs of type `T`: a node if any of them is one, and otherwise a tensor of dtype `D`.
 * Inside `graph.asDefault` the result is always a node, which types cannot show.
 */
export type Result<T, D extends DType = DType> = 0 extends 1 & T
  ? Tensor<D>
  : ResultFor<Extract<T extends readonly (infer Item)[] ? Item : T, GraphNode>, D>;

/** The result for inputs among which are `Nodes`. A variable may be eager or in a graph, so its result is typed as both. */
export type ResultFor<Nodes, D extends DType> = [Nodes] extends [never]
  ? Tensor<D>
  : [Nodes] extends [Tensor | { trainable: boolean }]
    ? Tensor<D> & GraphNode
    : GraphNode;

/** What is inside arrays nested up to six deep. */
export type Leaves<T, Depth extends unknown[] = []> = T extends readonly (infer Item)[]
  ? Depth['length'] extends 6
    ? T
    : Leaves<Item, [...Depth, unknown]>
  : T;

/** The dtype that a tensor or a typed array has of its own. */
export type OwnDType<Leaf> = Leaf extends Scalar
  ? never
  : Leaf extends Tensor<infer D>
    ? D
    : Leaf extends Float32Array
      ? 'float32'
      : Leaf extends Float64Array
        ? 'float64'
        : Leaf extends Uint8ClampedArray
          ? 'uint8'
          : Leaf extends TypedArray
            ? { [D in keyof IntegerArrays]: Leaf extends IntegerArrays[D] ? D : never }[keyof IntegerArrays]
            : DType;

/** The dtype that {@link constant} gives plain values. */
export type PlainDType<Leaf> = Leaf extends number
  ? PlainNumber
  : Leaf extends bigint
    ? 'int64'
    : Leaf extends boolean
      ? 'bool'
      : Leaf extends string
        ? 'string'
        : Leaf extends Complex
          ? 'complex128'
          : never;

/** The dtype of operands of type `T`. Plain values take that of a tensor beside them. */
export type DTypeOf<T> = 0 extends 1 & T
  ? DType
  : [Leaves<T>] extends [never]
    ? DType
    : [OwnDType<Leaves<T>>] extends [never]
      ? PlainDType<Leaves<T>>
      : OwnDType<Leaves<T>>;

/** The dtype that an argument of type `D` asks for, or `Fallback` if there is none. */
export type Asked<D, Fallback extends DType = DType> = [D] extends [never] ? Fallback : D extends DType ? D : DType;

/** A dtype argument. `D` is `never` when a call's type arguments leave it out, and any dtype will then do. */
export type DTypeArgument<D> = D | ([D] extends [never] ? DTypeLike : never);

/** The type of an optional operand, which is inferred as {@link Operand} when `null` or options stand in its place. */
export type Given<T> = Operand extends T ? number : T;

/** The dtype of each part of a complex dtype; any other is its own. */
export type RealOf<D extends DType> = DType extends D
  ? DType
  : D extends 'complex64'
    ? 'float32'
    : D extends 'complex128'
      ? 'float64'
      : D;

/** The complex dtype whose parts are `D`. */
export type ComplexOf<D extends DType> = D extends 'float64' | 'complex128' ? 'complex128' : 'complex64';

/** The dtype that {@link divide} gives. */
export type QuotientOf<D extends DType> = DType extends D
  ? DType
  : D extends `${'u' | ''}int${8 | 16}`
    ? 'float32'
    : D extends `${'u' | ''}int${32 | 64}`
      ? 'float64'
      : D;

/** A result in the dtype of the operands `T`. `Others` are the types of the other inputs. */
export type Alike<T, Others = never> = Result<T | Others, DTypeOf<T>>;

/** The option that every function has. */
export interface NameOption {
  /** The name of the node that it adds to a graph. An eager call makes none. */
  name?: string;
}

/**
 * The last argument of a function with no other option: the name, alone or as an option. Other operands are refused when
 * it runs; the type admits them so that the function fits where `map`'s callback or `(...xs: Tensor[]) => Tensor` does.
 */
export type Naming = NameOption | Operand;

/** Options of a function that can give several dtypes. */
export interface DTypeOptions<D extends DTypeLike = DTypeLike> extends NameOption {
  /** The dtype of the result. */
  dtype?: D | null;
}

/** Any function that can be called with one tensor. */
export type UnaryOp = <X extends Operand>(x: X) => Result<X>;

/** Any function that can be called with two tensors. */
export type BinaryOp = <X extends Operand, Y extends Operand>(x: X, y: Y) => Result<X | Y>;

/** A function of one tensor that keeps its dtype. */
export type UnaryFunction = <X extends Operand>(x: X, options?: Naming) => Result<X, DTypeOf<X>>;

/** An op on each pair of elements of two tensors, which have one dtype and broadcast against each other. */
export type BinaryFunction = <X extends Operand, Y extends Operand>(
  x: X,
  y: Y,
  options?: Naming,
) => Result<X | Y, DTypeOf<X | Y>>;

/** A {@link UnaryFunction} that gives bool. */
export type PredicateOp = <X extends Operand>(x: X, options?: Naming) => Result<X, 'bool'>;

/** A {@link UnaryFunction} that gives real numbers for complex ones. */
export type RealOp = <X extends Operand>(x: X, options?: Naming) => Result<X, RealOf<DTypeOf<X>>>;

/** A {@link BinaryFunction} that gives bool. */
export type ComparisonOp = <X extends Operand, Y extends Operand>(
  x: X,
  y: Y,
  options?: Naming,
) => Result<X | Y, 'bool'>;

/** A {@link BinaryFunction} that gives floats for integers. */
export type DivisionOp = <X extends Operand, Y extends Operand>(
  x: X,
  y: Y,
  options?: Naming,
) => Result<X | Y, QuotientOf<DTypeOf<X | Y>>>;
