import { apply } from '../dispatch/bind.js';
import {
  axisInput,
  indicesInput,
  integersInput,
  knownAxis,
  knownIntegers,
  settingInput,
  shapeInput,
} from '../dispatch/integers.js';
import { describe, refuse } from '../errors.js';
import { opNamed } from '../runtime/op-table.js';
import type { Integers, Operand, Result, UnaryOp } from './types.js';

function unary(name: string): UnaryOp {
  const op = opNamed(name);
  return (x) => apply(op, [x]);
}

/** The number of elements, as an int32 scalar. */
export const size: UnaryOp = unary('size');
/** The size of each axis, as an int32 vector. */
export const shape: UnaryOp = unary('shape');
/** The number of axes, as an int32 scalar. */
export const rank: UnaryOp = unary('rank');

/** The same elements in another shape, with no copy. One size may be -1, to be worked out. */
export function reshape<X extends Operand, S extends Integers>(x: X, shape: S): Result<X | S> {
  return apply(opNamed('reshape'), [x, shapeInput('reshape', shape)]);
}

/** Reorders the axes: axis `i` of the result is axis `perm[i]` of `x`. By default they are reversed. */
export function transpose<X extends Operand>(x: X, perm?: readonly number[] | null): Result<X> {
  return apply(
    opNamed('transpose'),
    perm === undefined || perm === null ? [x] : [x, settingInput('transpose', 'perm', perm)],
  );
}

/** Adds an axis of size 1, with no copy. */
export function expandDims<X extends Operand>(x: X, axis: number): Result<X> {
  return apply(opNamed('expandDims'), [x, axisInput('expandDims', axis)]);
}

/** Removes the given axes of size 1, or all of them, with no copy. */
export function squeeze<X extends Operand>(x: X, axis?: number | readonly number[] | null): Result<X> {
  return apply(opNamed('squeeze'), [x], { axes: knownIntegers('squeeze', 'axis', axis ?? []) });
}

/** The block of `size` elements that starts at `begin`, each given per axis. A size of -1 takes the rest. */
export function slice<X extends Operand, B extends Integers, S extends Integers>(
  x: X,
  begin: B,
  size: S,
): Result<X | B | S> {
  const first = integersInput('slice', 'begin', begin, 'INVALID_ARGUMENT');
  return apply(opNamed('slice'), [x, first, integersInput('slice', 'size', size, 'INVALID_ARGUMENT')]);
}

function join<X>(name: string, xs: readonly X[], axis: unknown): Result<X> {
  if (!Array.isArray(xs) || xs.length === 0) {
    refuse('INVALID_ARGUMENT', name, `expected an array of one or more tensors, not ${describe(xs)}`);
  }
  if (xs.includes(undefined)) refuse('INVALID_ARGUMENT', name, 'an item is undefined, or a hole in a sparse array');
  if (name === 'stack') return apply(opNamed(name), xs, { axis: knownAxis(name, axis) });
  return apply(opNamed(name), [...xs, axisInput(name, axis)]);
}

/** Joins tensors along an axis that they have. */
export function concat<const Xs extends readonly Operand[]>(xs: Xs, axis: number): Result<Xs[number]> {
  return join<Xs[number]>('concat', xs, axis);
}

/** Joins tensors of one shape along a new axis, which is the first by default. */
export function stack<const Xs extends readonly Operand[]>(xs: Xs, axis = 0): Result<Xs[number]> {
  return join<Xs[number]>('stack', xs, axis);
}

/** Picks slices of `x` along an axis, which is 0 by default. An index out of range is refused. */
export function gather<X extends Operand, I extends Operand>(x: X, indices: I, axis?: number | null): Result<X | I> {
  return apply(opNamed('gather'), [x, indicesInput('gather', indices), axisInput('gather', axis ?? 0)]);
}

/** Repeats `x` along its missing axes and those of size 1. */
export function broadcastTo<X extends Operand, S extends Integers>(x: X, shape: S): Result<X | S> {
  return apply(opNamed('broadcastTo'), [x, shapeInput('broadcastTo', shape)]);
}
