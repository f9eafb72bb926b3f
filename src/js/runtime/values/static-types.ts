// What the compiler can tell of a tensor's dtype, and of the values that reading it gives.
import type { DType } from '../data-type.js';
import type { Complex, Scalar, TypedArray } from './arrays.js';

/** The typed array that holds each integer dtype. */
export interface IntegerArrays {
  /** Signed. */
  int8: Int8Array;
  /** Signed. */
  int16: Int16Array;
  /** Signed. */
  int32: Int32Array;
  /** Signed, as BigInts. */
  int64: BigInt64Array;
  /** Unsigned. */
  uint8: Uint8Array;
  /** Unsigned. */
  uint16: Uint16Array;
  /** Unsigned. */
  uint32: Uint32Array;
  /** Unsigned, as BigInts. */
  uint64: BigUint64Array;
}

/** Arrays of `Element` whose depth types cannot tell, so that it can be indexed or used as one element. */
export type AnyDepth<Element> = Element & AnyDepth<Element>[];

/** One element of a tensor of dtype `D`. Where that is not known it is a number, unless asked for as in `item<bigint>()`. */
export type ScalarOf<D extends DType> = DType extends D
  ? number
  : D extends 'int64' | 'uint64'
    ? bigint
    : D extends 'bool'
      ? boolean
      : D extends 'string'
        ? string
        : D extends `complex${string}`
          ? Complex
          : number;

/** What {@link Tensor.data} gives for dtype `D`. */
export type DataOf<D extends DType> = DType extends D
  ? Exclude<TypedArray, BigInt64Array | BigUint64Array>
  : D extends keyof IntegerArrays
    ? IntegerArrays[D]
    : D extends `q${infer Plain extends keyof IntegerArrays}`
      ? IntegerArrays[Plain]
      : D extends 'string'
        ? string[]
        : D extends 'float64' | 'complex128'
          ? Float64Array
          : D extends 'bool' | 'uint4'
            ? Uint8Array
            : D extends 'int4'
              ? Int8Array
              : Float32Array;

/** The dtypes of plain numbers, which depend on their values. */
export type PlainNumber = 'float32' | 'int32';

/** What an element may turn out to be: a plain number past int32 makes an int64 tensor. */
export type PossibleScalar<D extends DType> =
  (DType extends D ? Scalar : ScalarOf<D>) | (PlainNumber extends D ? bigint : never);

/** What the data may turn out to be. */
export type PossibleData<D extends DType> =
  DataOf<D> | (PlainNumber extends D ? BigInt64Array : never) | (DType extends D ? TypedArray | string[] : never);
