import { bind } from '../../dispatch/bind.js';
import { binary, unary } from '../calling/direct.js';
import { compose } from '../calling/invoke.js';
import { floatOperand } from '../calling/operands.js';
import type { BinaryFunction, UnaryFunction } from '../types.js';

/** `exp(x) - 1`, accurate near 0. */
export const expm1: UnaryFunction = (...args) => unary('expm1', args);
/** `log(1 + x)`, accurate near 0. */
export const log1p: UnaryFunction = (...args) => unary('log1p', args);
/** The sine of an angle of any size, in radians. */
export const sin: UnaryFunction = (...args) => unary('sin', args);
/** The cosine of an angle of any size, in radians. */
export const cos: UnaryFunction = (...args) => unary('cos', args);
/** The tangent of an angle of any size, in radians. */
export const tan: UnaryFunction = (...args) => unary('tan', args);
/** The inverse of {@link sin}, from -π/2 to π/2. */
export const asin: UnaryFunction = (...args) => unary('asin', args);
/** The inverse of {@link cos}, from 0 to π. */
export const acos: UnaryFunction = (...args) => unary('acos', args);
/** The inverse of {@link tan}, from -π/2 to π/2. */
export const atan: UnaryFunction = (...args) => unary('atan', args);
/** The angle from -π to π of a point, given as `y` and then `x`. */
export const atan2: BinaryFunction = (...args) => binary('atan2', args);
/** The hyperbolic sine. */
export const sinh: UnaryFunction = (...args) => unary('sinh', args);
/** The hyperbolic cosine. */
export const cosh: UnaryFunction = (...args) => unary('cosh', args);
/** The inverse of {@link sinh}. */
export const asinh: UnaryFunction = (...args) => unary('asinh', args);
/** The inverse of {@link cosh}. */
export const acosh: UnaryFunction = (...args) => unary('acosh', args);
/** The inverse of {@link tanh}. */
export const atanh: UnaryFunction = (...args) => unary('atanh', args);
/** The error function. */
export const erf: UnaryFunction = (...args) => unary('erf', args);
/** `1 - erf(x)`, accurate for large `x`. */
export const erfc: UnaryFunction = (...args) => unary('erfc', args);
/** `log(1 + exp(x))`, without overflow. */
export const softplus: UnaryFunction = (...args) => unary('softplus', args);
/** `x / (1 + abs(x))`. */
export const softsign: UnaryFunction = (...args) => unary('softsign', args);

/** `log(sigmoid(x))`, without underflow. */
export const logSigmoid: UnaryFunction = (...args) =>
  compose('logSigmoid', 'x', args, (x: unknown) =>
    bind('negative', [bind('softplus', [bind('negative', [floatOperand(x)])])]),
  );
