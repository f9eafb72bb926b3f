import { bind } from '../../dispatch/bind.js';
import { binary, unary } from '../calling/direct.js';
import { compose } from '../calling/invoke.js';
import { floatOperand } from '../calling/operands.js';
import type { BinaryOp, UnaryOp } from '../types.js';

/** `exp(x) - 1`, accurate near 0. */
export const expm1: UnaryOp = (...args) => unary('expm1', args);
/** `log(1 + x)`, accurate near 0. */
export const log1p: UnaryOp = (...args) => unary('log1p', args);
/** The sine of an angle of any size, in radians. */
export const sin: UnaryOp = (...args) => unary('sin', args);
/** The cosine of an angle of any size, in radians. */
export const cos: UnaryOp = (...args) => unary('cos', args);
/** The tangent of an angle of any size, in radians. */
export const tan: UnaryOp = (...args) => unary('tan', args);
/** The inverse of {@link sin}, from -π/2 to π/2. */
export const asin: UnaryOp = (...args) => unary('asin', args);
/** The inverse of {@link cos}, from 0 to π. */
export const acos: UnaryOp = (...args) => unary('acos', args);
/** The inverse of {@link tan}, from -π/2 to π/2. */
export const atan: UnaryOp = (...args) => unary('atan', args);
/** The angle from -π to π of a point, given as `y` and then `x`. */
export const atan2: BinaryOp = (...args) => binary('atan2', args);
/** The hyperbolic sine. */
export const sinh: UnaryOp = (...args) => unary('sinh', args);
/** The hyperbolic cosine. */
export const cosh: UnaryOp = (...args) => unary('cosh', args);
/** The inverse of {@link sinh}. */
export const asinh: UnaryOp = (...args) => unary('asinh', args);
/** The inverse of {@link cosh}. */
export const acosh: UnaryOp = (...args) => unary('acosh', args);
/** The inverse of {@link tanh}. */
export const atanh: UnaryOp = (...args) => unary('atanh', args);
/** The error function. */
export const erf: UnaryOp = (...args) => unary('erf', args);
/** `1 - erf(x)`, accurate for large `x`. */
export const erfc: UnaryOp = (...args) => unary('erfc', args);
/** `log(1 + exp(x))`, without overflow. */
export const softplus: UnaryOp = (...args) => unary('softplus', args);
/** `x / (1 + abs(x))`. */
export const softsign: UnaryOp = (...args) => unary('softsign', args);

/** `log(sigmoid(x))`, without underflow. */
export const logSigmoid: UnaryOp = (...args) =>
  compose('logSigmoid', 'x', args, (x: unknown) =>
    bind('negative', [bind('softplus', [bind('negative', [floatOperand(x)])])]),
  );
