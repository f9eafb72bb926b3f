import { binary, unary } from '../calling/direct.js';
import type { BinaryFunction, UnaryFunction } from '../types.js';

/** `x & y` on integers. */
export const bitwiseAnd: BinaryFunction = (...args) => binary('bitwiseAnd', args, 'bitwise.bitwiseAnd');
/** `x | y` on integers. */
export const bitwiseOr: BinaryFunction = (...args) => binary('bitwiseOr', args, 'bitwise.bitwiseOr');
/** `x ^ y` on integers. */
export const bitwiseXor: BinaryFunction = (...args) => binary('bitwiseXor', args, 'bitwise.bitwiseXor');
/** `~x` on integers. */
export const invert: UnaryFunction = (...args) => unary('invert', args, 'bitwise.invert');
/** `x << y`, with `y` limited to between 0 and one less than the width. */
export const leftShift: BinaryFunction = (...args) => binary('leftShift', args, 'bitwise.leftShift');
/** `x >> y`, which keeps the sign, with `y` limited as in `leftShift`. */
export const rightShift: BinaryFunction = (...args) => binary('rightShift', args, 'bitwise.rightShift');
