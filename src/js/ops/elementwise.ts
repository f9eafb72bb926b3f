import { apply, applyElementwise } from '../dispatch/bind.js';
import { opNamed } from '../runtime/op-table.js';
import type { BinaryOp, Operand, Result, UnaryOp } from './types.js';

function unary(name: string): UnaryOp {
  const op = opNamed(name);
  return (x) => applyElementwise(op, x, x);
}

function binary(name: string): BinaryOp {
  const op = opNamed(name);
  return (x, y) => applyElementwise(op, x, y);
}

/** True division. 8-bit and 16-bit integers give float32, wider ones float64, and other dtypes their own. */
export const divide: BinaryOp = binary('divide');
/** `x + y`. Integers wrap. */
export const add: BinaryOp = binary('add');
/** `x - y`. Integers wrap. */
export const subtract: BinaryOp = binary('subtract');
/** `x * y`. Integers wrap. */
export const multiply: BinaryOp = binary('multiply');
/** The quotient, rounded toward minus infinity, in the same dtype. An integer zero divisor is refused. */
export const floorDiv: BinaryOp = binary('floorDiv');
/** The remainder of {@link floorDiv}, which has the sign of `y`. */
export const floorMod: BinaryOp = binary('floorMod');
/** As {@link divide}, but 0 wherever `y` is 0. */
export const divideNoNan: BinaryOp = binary('divideNoNan');
/** The greater of each pair, or NaN if either is. */
export const maximum: BinaryOp = binary('maximum');
/** The lesser of each pair, or NaN if either is. */
export const minimum: BinaryOp = binary('minimum');
/** `x === y`, as bool. */
export const equal: BinaryOp = binary('equal');
/** `x !== y`, as bool. */
export const notEqual: BinaryOp = binary('notEqual');
/** `x < y`, as bool. */
export const less: BinaryOp = binary('less');
/** `x <= y`, as bool. */
export const lessEqual: BinaryOp = binary('lessEqual');
/** `x > y`, as bool. */
export const greater: BinaryOp = binary('greater');
/** `x >= y`, as bool. */
export const greaterEqual: BinaryOp = binary('greaterEqual');
/** `x && y` on bool. */
export const logicalAnd: BinaryOp = binary('logicalAnd');
/** `x || y` on bool. */
export const logicalOr: BinaryOp = binary('logicalOr');

/** `-x`. The least integer wraps to itself. */
export const negative: UnaryOp = unary('negative');
/** The magnitude. A complex dtype gives the float of its parts. */
export const abs: UnaryOp = unary('abs');
/** `x * x`. */
export const square: UnaryOp = unary('square');
/** The square root. */
export const sqrt: UnaryOp = unary('sqrt');
/** Rounds floats toward minus infinity. */
export const floor: UnaryOp = unary('floor');
/** Rounds floats toward infinity. */
export const ceil: UnaryOp = unary('ceil');
/** Rounds to the nearest whole number, and a half to the even one. */
export const round: UnaryOp = unary('round');
/** e to the power of `x`. */
export const exp: UnaryOp = unary('exp');
/** The natural logarithm. */
export const log: UnaryOp = unary('log');
/** The hyperbolic tangent. */
export const tanh: UnaryOp = unary('tanh');
/** `1 / (1 + exp(-x))`. */
export const sigmoid: UnaryOp = unary('sigmoid');
/** `maximum(x, 0)`. */
export const relu: UnaryOp = unary('relu');
/** Whether each float is NaN. */
export const isNan: UnaryOp = unary('isNan');
/** Whether each float is neither infinite nor NaN. */
// biome-ignore lint/suspicious/noShadowRestrictedNames: it is TensorFlow's name.
export const isFinite: UnaryOp = unary('isFinite');
/** `!x` on bool. */
export const logicalNot: UnaryOp = unary('logicalNot');
/** The real part. */
export const real: UnaryOp = unary('real');
/** The imaginary part, which is 0 for real dtypes. */
export const imag: UnaryOp = unary('imag');

/** Limits each element to [low, high]. NaN stays NaN. */
export function clipByValue<X extends Operand, L extends Operand, H extends Operand>(
  x: X,
  low: L,
  high: H,
): Result<X | L | H> {
  return apply(opNamed('clipByValue'), [x, low, high]);
}

/** Elements of `x` where the condition is true, and of `y` elsewhere. All three broadcast. */
export function where<C extends Operand, X extends Operand, Y extends Operand>(
  condition: C,
  x: X,
  y: Y,
): Result<C | X | Y> {
  return apply(opNamed('where'), [condition, x, y]);
}
