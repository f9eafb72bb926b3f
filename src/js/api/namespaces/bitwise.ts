import type { BinaryFunction, UnaryFunction } from '../../graph/operand-types.js';
import { binary, unary } from '../calling/direct.js';

/** `x & y` on integers. */
export const bitwiseAnd: BinaryFunction = /* @__PURE__ */ binary('bitwiseAnd', 'bitwise.bitwiseAnd');
/** `x | y` on integers. */
export const bitwiseOr: BinaryFunction = /* @__PURE__ */ binary('bitwiseOr', 'bitwise.bitwiseOr');
/** `x ^ y` on integers. */
export const bitwiseXor: BinaryFunction = /* @__PURE__ */ binary('bitwiseXor', 'bitwise.bitwiseXor');
/** `~x` on integers. */
export const invert: UnaryFunction = /* @__PURE__ */ unary('invert', 'bitwise.invert');
/** `x << y`, with `y` limited to between 0 and one less than the width. */
export const leftShift: BinaryFunction = /* @__PURE__ */ binary('leftShift', 'bitwise.leftShift');
/** `x >> y`, which keeps the sign, with `y` limited as in `leftShift`. */
export const rightShift: BinaryFunction = /* @__PURE__ */ binary('rightShift', 'bitwise.rightShift');
