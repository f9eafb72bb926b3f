// Short names for the arithmetic that compositions and gradient rules are written in.
import type { Value } from '../graph/dispatch/bind.js';
import * as ops from './ops.js';

// biome-ignore format: a line for each name would only be longer.
export {
  add as plus, divide as over, divideNoNan as overOrZero, equal, less, lessEqual as atMost, logicalAnd as both,
  multiply as times, negative, square, subtract as minus, where, zerosLike,
} from './ops.js';

export type Term = Value | number | readonly number[];

export const isComplex = (x: Value): boolean => x.type.info.kind === 'complex';
export const conjugate = (x: Value): Value => (isComplex(x) ? ops.conj(x) : x);
