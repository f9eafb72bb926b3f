// Sizes that are numbers where they are known, and computed where they are not.
import type { Arg, Value } from '../../graph/dispatch/bind.js';
import * as ops from '../../lib/ops.js';
import { sizeAlong } from '../../lib/scalars.js';
import { formatShape, refuse } from '../../runtime/errors.js';

/** The size of each axis, with null for one that is not known, such as the batch. */
export type Shape = readonly (number | null)[];

export type Size = number | Value;

export function rankOf(x: Value): number {
  return x.shape?.length ?? refuse('INVALID_SHAPE', 'keras', 'a layer must know the rank of its input');
}

export const sizeOf = (x: Value, axis: number): Size => x.shape?.at(axis) ?? sizeAlong(x, axis);

export const axesBelow = (rank: number): number[] => Array.from({ length: rank }, (_, axis) => axis);

export const sizesOf = (x: Value): Size[] => axesBelow(rankOf(x)).map((axis) => sizeOf(x, axis));

export const productOf = (sizes: readonly Size[]): Size =>
  sizes.reduce((a, b) => (typeof a === 'number' && typeof b === 'number' ? a * b : ops.multiply(a, b)), 1);

/** Sizes or axes as an op's input. An empty array would be taken for floats. */
export const asInput = (sizes: readonly Size[]): Arg => (sizes.length === 0 ? new Int32Array() : sizes);

export const reshaped = (x: Value, sizes: readonly Size[]): Value => ops.reshape(x, asInput(sizes));

/** An axis counted from the first. */
export function axisIn(axis: number, rank: number): number {
  if (axis >= -rank && axis < rank) return (axis + rank) % rank;
  return refuse('INVALID_SHAPE', 'keras', `an input with ${rank} axes has no axis ${axis}`, { argument: 'axis' });
}

/** The size that a weight takes from an input. */
export function knownSize(shape: Shape, axis: number): number {
  const problem = (): string =>
    `axis ${axis} of the input must have a known size, but its shape is ${formatShape(shape)}`;
  return shape.at(axis) ?? refuse('INVALID_SHAPE', 'keras', problem(), { argument: 'the input' });
}

export function requireRank(shape: Shape | null, rank: number): void {
  if (shape?.length === rank) return;
  refuse(
    'INVALID_SHAPE',
    'keras',
    `it must have ${rank} axes, the batch included, but its shape is ${formatShape(shape)}`,
    { argument: 'the input' },
  );
}

export type DataFormat = 'channels_last' | 'channels_first';

export const channelAxis = (format: DataFormat): number => (format === 'channels_first' ? 1 : -1);

export const channelsLast = (x: Value): Value => ops.transpose(x, [0, ...axesBelow(rankOf(x)).slice(2), 1]);

/** Runs a function of inputs with their channels last, which is the only layout that the kernels have. */
export function withChannelsLast(x: Value, format: DataFormat, run: (x: Value) => Value): Value {
  if (format === 'channels_last') return run(x);
  const result = run(channelsLast(x));
  const rank = rankOf(result);
  return ops.transpose(result, [0, rank - 1, ...axesBelow(rank).slice(1, -1)]);
}

/** Runs a function of a batch on an input whose first two axes both count its items. */
export function overTwoBatchAxes(x: Value, run: (x: Value) => Value): Value {
  const sizes = sizesOf(x);
  const result = run(reshaped(x, [productOf(sizes.slice(0, 2)), ...sizes.slice(2)]));
  return reshaped(result, [...sizes.slice(0, 2), ...sizesOf(result).slice(1)]);
}
