import type { Arg } from '../graph/dispatch/bind.js';
import type {
  Alike,
  BinaryFunction,
  ComparisonOp,
  ComplexOf,
  DivisionOp,
  DTypeOf,
  Naming,
  Operand,
  PredicateOp,
  RealOp,
  Result,
  UnaryFunction,
} from '../graph/operand-types.js';
import * as ops from '../lib/ops.js';
import { binary, unary } from './calling/direct.js';
import { invoke } from './calling/invoke.js';

/**
 * True division. 8-bit and 16-bit integers give float32, wider ones float64, and other dtypes their own.
 * @example
 * ```js
 * tf.divide([1, 2], 4).toArray(); // => [0.25, 0.5]
 * ```
 */
export const divide: DivisionOp = /* @__PURE__ */ binary('divide');
/**
 * `x + y`. Integer tensors wrap, but a plain number that would make them do so is refused.
 * @example
 * ```js
 * tf.add([[1], [2]], [10, 20]).toArray(); // => [[11, 21], [12, 22]]
 * ```
 */
export const add: BinaryFunction = /* @__PURE__ */ binary('add');
/** `x - y`. Integers wrap. */
export const subtract: BinaryFunction = /* @__PURE__ */ binary('subtract');
/** `x * y`. Integers wrap. */
export const multiply: BinaryFunction = /* @__PURE__ */ binary('multiply');
/** The quotient, rounded toward minus infinity, in the same dtype. An integer zero divisor is refused. */
export const floorDiv: BinaryFunction = /* @__PURE__ */ binary('floorDiv');
/** The remainder of {@link floorDiv}, which has the sign of `y`. */
export const floorMod: BinaryFunction = /* @__PURE__ */ binary('floorMod');
/** As {@link divide}, but 0 wherever `y` is 0. */
export const divideNoNan: DivisionOp = /* @__PURE__ */ binary('divideNoNan');
/** The quotient, rounded toward zero, in the same dtype. An integer zero divisor is refused. */
export const truncatediv: BinaryFunction = /* @__PURE__ */ binary('truncateDiv', 'truncatediv');
/** The remainder of {@link truncatediv}, which has the sign of `x`. */
export const truncatemod: BinaryFunction = /* @__PURE__ */ binary('truncateMod', 'truncatemod');
/** `x` to the power of `y`. Integers wrap, and refuse a negative power. */
export const pow: BinaryFunction = /* @__PURE__ */ binary('pow');
/** `(x - y)²`. */
export const squaredDifference: BinaryFunction = /* @__PURE__ */ binary('squaredDifference');
/** `x * y`, but 0 wherever `y` is 0. */
export const multiplyNoNan: BinaryFunction = /* @__PURE__ */ binary('multiplyNoNan');
/** `x / y`, but 0 wherever `x` is 0. */
export const xdivy: BinaryFunction = /* @__PURE__ */ binary('xdivy');
/** `x * log(y)`, but 0 wherever `x` is 0. */
export const xlogy: BinaryFunction = /* @__PURE__ */ binary('xlogy');
/** `x * log1p(y)`, but 0 wherever `x` is 0. */
export const xlog1py: BinaryFunction = /* @__PURE__ */ binary('xlog1py');
/** The greater of each pair, or NaN if either is. */
export const maximum: BinaryFunction = /* @__PURE__ */ binary('maximum');
/** The lesser of each pair, or NaN if either is. */
export const minimum: BinaryFunction = /* @__PURE__ */ binary('minimum');
/** `x === y`, as bool. */
export const equal: ComparisonOp = /* @__PURE__ */ binary('equal');
/** `x !== y`, as bool. */
export const notEqual: ComparisonOp = /* @__PURE__ */ binary('notEqual');
/** `x < y`, as bool. */
export const less: ComparisonOp = /* @__PURE__ */ binary('less');
/** `x <= y`, as bool. */
export const lessEqual: ComparisonOp = /* @__PURE__ */ binary('lessEqual');
/** `x > y`, as bool. */
export const greater: ComparisonOp = /* @__PURE__ */ binary('greater');
/** `x >= y`, as bool. */
export const greaterEqual: ComparisonOp = /* @__PURE__ */ binary('greaterEqual');
/** `x && y` on bool. */
export const logicalAnd: ComparisonOp = /* @__PURE__ */ binary('logicalAnd');
/** `x || y` on bool. */
export const logicalOr: ComparisonOp = /* @__PURE__ */ binary('logicalOr');
/** `x !== y` on bool. */
export const logicalXor: ComparisonOp = /* @__PURE__ */ binary('logicalXor');

/** `-x`. The least integer wraps to itself. */
export const negative: UnaryFunction = /* @__PURE__ */ unary('negative');
/** The magnitude. A complex dtype gives the float of its parts. */
export const abs: RealOp = /* @__PURE__ */ unary('abs');
/** -1, 0 or 1, and NaN for NaN. A complex number is divided by its magnitude. */
export const sign: UnaryFunction = /* @__PURE__ */ unary('sign');
/** `1 / x`. */
export const reciprocal: UnaryFunction = /* @__PURE__ */ unary('reciprocal');
/** `1 / sqrt(x)`. */
export const rsqrt: UnaryFunction = /* @__PURE__ */ unary('rsqrt');
/** `x * x`. */
export const square: UnaryFunction = /* @__PURE__ */ unary('square');
/** The square root. */
export const sqrt: UnaryFunction = /* @__PURE__ */ unary('sqrt');
/** Rounds floats toward minus infinity. */
export const floor: UnaryFunction = /* @__PURE__ */ unary('floor');
/** Rounds floats toward infinity. */
export const ceil: UnaryFunction = /* @__PURE__ */ unary('ceil');
/** Rounds to the nearest whole number, and a half to the even one. */
export const round: UnaryFunction = /* @__PURE__ */ unary('round');
/** e to the power of `x`. */
export const exp: UnaryFunction = /* @__PURE__ */ unary('exp');
/** The natural logarithm. */
export const log: UnaryFunction = /* @__PURE__ */ unary('log');
/** The hyperbolic tangent. */
export const tanh: UnaryFunction = /* @__PURE__ */ unary('tanh');
/** `1 / (1 + exp(-x))`. */
export const sigmoid: UnaryFunction = /* @__PURE__ */ unary('sigmoid');
/** `maximum(x, 0)`. */
export const relu: UnaryFunction = /* @__PURE__ */ unary('relu');
/** Whether each float is NaN. */
export const isNan: PredicateOp = /* @__PURE__ */ unary('isNan');
/** Whether each float is infinite. */
export const isInf: PredicateOp = /* @__PURE__ */ unary('isInf');
/** Whether each float is neither infinite nor NaN. */
// biome-ignore lint/suspicious/noShadowRestrictedNames: it is TensorFlow's name.
export const isFinite: PredicateOp = /* @__PURE__ */ unary('isFinite');
/** `!x` on bool. */
export const logicalNot: PredicateOp = /* @__PURE__ */ unary('logicalNot');
/** The real part. */
export const real: RealOp = /* @__PURE__ */ unary('real');
/** The imaginary part, which is 0 for real dtypes. */
export const imag: RealOp = /* @__PURE__ */ unary('imag');

/** The angle of a complex number from -π to π, which is 0 or π for a real one. */
export const angle: RealOp = /* @__PURE__ */ unary('angle');
/** The complex conjugate. */
export const conj: UnaryFunction = /* @__PURE__ */ unary('conj');

/** Complex numbers from their real and imaginary parts, which are float32 or float64. */
export const complex: <X extends Operand, Y extends Operand>(
  real: X,
  imag: Y,
  options?: Naming,
) => Result<X | Y, ComplexOf<DTypeOf<X | Y>>> = /* @__PURE__ */ binary('complex', undefined, 'real imag');

/**
 * Limits each element to [low, high]. NaN stays NaN.
 * @param low - The least value, which broadcasts
 * @param high - The greatest value, which broadcasts
 * @example
 * ```js
 * tf.clipByValue([-1, 0.5, 2], 0, 1).toArray(); // => [0, 0.5, 1]
 * ```
 */
export const clipByValue: <X extends Operand, L extends Operand, H extends Operand>(
  x: X,
  low: L,
  high: H,
  options?: Naming,
) => Alike<X | L | H> = (...args) =>
  invoke('clipByValue', 'x low high', args, (x: Arg, low: Arg, high: Arg) => ops.clipByValue(x, low, high));
