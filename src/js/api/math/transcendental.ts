import type { BinaryFunction, UnaryFunction } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { binary, unary } from '../calling/direct.js';
import { compose } from '../calling/invoke.js';
import { floatOperand } from '../calling/operands.js';

/** `exp(x) - 1`, accurate near 0. */
export const expm1: UnaryFunction = /* @__PURE__ */ unary('expm1');
/** `log(1 + x)`, accurate near 0. */
export const log1p: UnaryFunction = /* @__PURE__ */ unary('log1p');
/** The sine of an angle of any size, in radians. */
export const sin: UnaryFunction = /* @__PURE__ */ unary('sin');
/** The cosine of an angle of any size, in radians. */
export const cos: UnaryFunction = /* @__PURE__ */ unary('cos');
/** The tangent of an angle of any size, in radians. */
export const tan: UnaryFunction = /* @__PURE__ */ unary('tan');
/** The inverse of {@link sin}, from -π/2 to π/2. */
export const asin: UnaryFunction = /* @__PURE__ */ unary('asin');
/** The inverse of {@link cos}, from 0 to π. */
export const acos: UnaryFunction = /* @__PURE__ */ unary('acos');
/** The inverse of {@link tan}, from -π/2 to π/2. */
export const atan: UnaryFunction = /* @__PURE__ */ unary('atan');
/** The angle from -π to π of a point, given as `y` and then `x`. */
export const atan2: BinaryFunction = /* @__PURE__ */ binary('atan2', undefined, 'y x');
/** The hyperbolic sine. */
export const sinh: UnaryFunction = /* @__PURE__ */ unary('sinh');
/** The hyperbolic cosine. */
export const cosh: UnaryFunction = /* @__PURE__ */ unary('cosh');
/** The inverse of {@link sinh}. */
export const asinh: UnaryFunction = /* @__PURE__ */ unary('asinh');
/** The inverse of {@link cosh}. */
export const acosh: UnaryFunction = /* @__PURE__ */ unary('acosh');
/** The inverse of {@link tanh}. */
export const atanh: UnaryFunction = /* @__PURE__ */ unary('atanh');
/** The error function. */
export const erf: UnaryFunction = /* @__PURE__ */ unary('erf');
/** `1 - erf(x)`, accurate for large `x`. */
export const erfc: UnaryFunction = /* @__PURE__ */ unary('erfc');
/** `log(1 + exp(x))`, without overflow. */
export const softplus: UnaryFunction = /* @__PURE__ */ unary('softplus');
/** `x / (1 + abs(x))`. */
export const softsign: UnaryFunction = /* @__PURE__ */ unary('softsign');

/** `log(sigmoid(x))`, without underflow. */
export const logSigmoid: UnaryFunction = (...args) =>
  compose('logSigmoid', 'x', args, (x: unknown) => ops.negative(ops.softplus(ops.negative(floatOperand(x)))));
