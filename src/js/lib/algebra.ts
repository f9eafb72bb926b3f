// Short names for the arithmetic that compositions and gradient rules are written in.
import { bind, type Value } from '../graph/dispatch/bind.js';

export type Term = Value | number | readonly number[];

export const plus = (a: Term, b: Term): Value => bind('add', [a, b]);
export const minus = (a: Term, b: Term): Value => bind('subtract', [a, b]);
export const times = (a: Term, b: Term): Value => bind('multiply', [a, b]);
export const over = (a: Term, b: Term): Value => bind('divide', [a, b]);
export const overOrZero = (a: Term, b: Term): Value => bind('divideNoNan', [a, b]);
export const negative = (x: Value): Value => bind('negative', [x]);
export const square = (x: Value): Value => bind('square', [x]);
export const equal = (a: Term, b: Term): Value => bind('equal', [a, b]);
export const less = (a: Term, b: Term): Value => bind('less', [a, b]);
export const atMost = (a: Term, b: Term): Value => bind('lessEqual', [a, b]);
export const both = (a: Value, b: Value): Value => bind('logicalAnd', [a, b]);
export const where = (condition: Value, a: Term, b: Term): Value => bind('where', [condition, a, b]);
export const zerosLike = (x: Value): Value => bind('zerosLike', [x]);
export const isComplex = (x: Value): boolean => x.type.info.kind === 'complex';
export const conjugate = (x: Value): Value => (isComplex(x) ? bind('conj', [x]) : x);
