import { bind } from '../dispatch/bind.js';
import { binary, unary } from './calling/direct.js';
import { invoke } from './calling/invoke.js';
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
} from './types.js';

/** True division. 8-bit and 16-bit integers give float32, wider ones float64, and other dtypes their own. */
export const divide: DivisionOp = (...args) => binary('divide', args);
/** `x + y`. Integers wrap. */
export const add: BinaryFunction = (...args) => binary('add', args);
/** `x - y`. Integers wrap. */
export const subtract: BinaryFunction = (...args) => binary('subtract', args);
/** `x * y`. Integers wrap. */
export const multiply: BinaryFunction = (...args) => binary('multiply', args);
/** The quotient, rounded toward minus infinity, in the same dtype. An integer zero divisor is refused. */
export const floorDiv: BinaryFunction = (...args) => binary('floorDiv', args);
/** The remainder of {@link floorDiv}, which has the sign of `y`. */
export const floorMod: BinaryFunction = (...args) => binary('floorMod', args);
/** As {@link divide}, but 0 wherever `y` is 0. */
export const divideNoNan: DivisionOp = (...args) => binary('divideNoNan', args);
/** The quotient, rounded toward zero, in the same dtype. An integer zero divisor is refused. */
export const truncatediv: BinaryFunction = (...args) => binary('truncateDiv', args, 'truncatediv');
/** The remainder of {@link truncatediv}, which has the sign of `x`. */
export const truncatemod: BinaryFunction = (...args) => binary('truncateMod', args, 'truncatemod');
/** `x` to the power of `y`. Integers wrap, and refuse a negative power. */
export const pow: BinaryFunction = (...args) => binary('pow', args);
/** `(x - y)²`. */
export const squaredDifference: BinaryFunction = (...args) => binary('squaredDifference', args);
/** `x * y`, but 0 wherever `y` is 0. */
export const multiplyNoNan: BinaryFunction = (...args) => binary('multiplyNoNan', args);
/** `x / y`, but 0 wherever `x` is 0. */
export const xdivy: BinaryFunction = (...args) => binary('xdivy', args);
/** `x * log(y)`, but 0 wherever `x` is 0. */
export const xlogy: BinaryFunction = (...args) => binary('xlogy', args);
/** `x * log1p(y)`, but 0 wherever `x` is 0. */
export const xlog1py: BinaryFunction = (...args) => binary('xlog1py', args);
/** The greater of each pair, or NaN if either is. */
export const maximum: BinaryFunction = (...args) => binary('maximum', args);
/** The lesser of each pair, or NaN if either is. */
export const minimum: BinaryFunction = (...args) => binary('minimum', args);
/** `x === y`, as bool. */
export const equal: ComparisonOp = (...args) => binary('equal', args);
/** `x !== y`, as bool. */
export const notEqual: ComparisonOp = (...args) => binary('notEqual', args);
/** `x < y`, as bool. */
export const less: ComparisonOp = (...args) => binary('less', args);
/** `x <= y`, as bool. */
export const lessEqual: ComparisonOp = (...args) => binary('lessEqual', args);
/** `x > y`, as bool. */
export const greater: ComparisonOp = (...args) => binary('greater', args);
/** `x >= y`, as bool. */
export const greaterEqual: ComparisonOp = (...args) => binary('greaterEqual', args);
/** `x && y` on bool. */
export const logicalAnd: ComparisonOp = (...args) => binary('logicalAnd', args);
/** `x || y` on bool. */
export const logicalOr: ComparisonOp = (...args) => binary('logicalOr', args);
/** `x !== y` on bool. */
export const logicalXor: ComparisonOp = (...args) => binary('logicalXor', args);

/** `-x`. The least integer wraps to itself. */
export const negative: UnaryFunction = (...args) => unary('negative', args);
/** The magnitude. A complex dtype gives the float of its parts. */
export const abs: RealOp = (...args) => unary('abs', args);
/** -1, 0 or 1, and NaN for NaN. A complex number is divided by its magnitude. */
export const sign: UnaryFunction = (...args) => unary('sign', args);
/** `1 / x`. */
export const reciprocal: UnaryFunction = (...args) => unary('reciprocal', args);
/** `1 / sqrt(x)`. */
export const rsqrt: UnaryFunction = (...args) => unary('rsqrt', args);
/** `x * x`. */
export const square: UnaryFunction = (...args) => unary('square', args);
/** The square root. */
export const sqrt: UnaryFunction = (...args) => unary('sqrt', args);
/** Rounds floats toward minus infinity. */
export const floor: UnaryFunction = (...args) => unary('floor', args);
/** Rounds floats toward infinity. */
export const ceil: UnaryFunction = (...args) => unary('ceil', args);
/** Rounds to the nearest whole number, and a half to the even one. */
export const round: UnaryFunction = (...args) => unary('round', args);
/** e to the power of `x`. */
export const exp: UnaryFunction = (...args) => unary('exp', args);
/** The natural logarithm. */
export const log: UnaryFunction = (...args) => unary('log', args);
/** The hyperbolic tangent. */
export const tanh: UnaryFunction = (...args) => unary('tanh', args);
/** `1 / (1 + exp(-x))`. */
export const sigmoid: UnaryFunction = (...args) => unary('sigmoid', args);
/** `maximum(x, 0)`. */
export const relu: UnaryFunction = (...args) => unary('relu', args);
/** Whether each float is NaN. */
export const isNan: PredicateOp = (...args) => unary('isNan', args);
/** Whether each float is infinite. */
export const isInf: PredicateOp = (...args) => unary('isInf', args);
/** Whether each float is neither infinite nor NaN. */
// biome-ignore lint/suspicious/noShadowRestrictedNames: it is TensorFlow's name.
export const isFinite: PredicateOp = (...args) => unary('isFinite', args);
/** `!x` on bool. */
export const logicalNot: PredicateOp = (...args) => unary('logicalNot', args);
/** The real part. */
export const real: RealOp = (...args) => unary('real', args);
/** The imaginary part, which is 0 for real dtypes. */
export const imag: RealOp = (...args) => unary('imag', args);

/** The angle of a complex number from -π to π, which is 0 or π for a real one. */
export const angle: RealOp = (...args) => unary('angle', args);
/** The complex conjugate. */
export const conj: UnaryFunction = (...args) => unary('conj', args);

/** Complex numbers from their real and imaginary parts, which are float32 or float64. */
export const complex: <X extends Operand, Y extends Operand>(
  real: X,
  imag: Y,
  options?: Naming,
) => Result<X | Y, ComplexOf<DTypeOf<X | Y>>> = (...args) => binary('complex', args);

/** Limits each element to [low, high]. NaN stays NaN. */
export const clipByValue: <X extends Operand, L extends Operand, H extends Operand>(
  x: X,
  low: L,
  high: H,
  options?: Naming,
) => Alike<X | L | H> = (...args) =>
  invoke('clipByValue', 'x low high', args, () => bind('clipByValue', args.slice(0, 3)));
