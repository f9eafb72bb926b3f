import { binary, unary } from '../calling/direct.js';
import type { BinaryOp, UnaryOp } from '../types.js';

/** `x & y` on integers. */
export const bitwiseAnd: BinaryOp = (...args) => binary('bitwiseAnd', args, 'bitwise.bitwiseAnd');
/** `x | y` on integers. */
export const bitwiseOr: BinaryOp = (...args) => binary('bitwiseOr', args, 'bitwise.bitwiseOr');
/** `x ^ y` on integers. */
export const bitwiseXor: BinaryOp = (...args) => binary('bitwiseXor', args, 'bitwise.bitwiseXor');
/** `~x` on integers. */
export const invert: UnaryOp = (...args) => unary('invert', args, 'bitwise.invert');
/** `x << y`, with `y` limited to between 0 and one less than the width. */
export const leftShift: BinaryOp = (...args) => binary('leftShift', args, 'bitwise.leftShift');
/** `x >> y`, which keeps the sign, with `y` limited as in `leftShift`. */
export const rightShift: BinaryOp = (...args) => binary('rightShift', args, 'bitwise.rightShift');
