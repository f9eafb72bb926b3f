// Windows along one axis, for the layers that the core's own windows over images do not cover.
import type { Value } from '../graph/dispatch/bind.js';
import { minus, plus, times } from './algebra.js';
import * as ops from './ops.js';
import { countUpTo, sizeAlong } from './scalars.js';

/** `'SAME'` pads so that every stride has a window, and `'VALID'` does not pad. */
export type NamedPadding = 'SAME' | 'VALID';

export interface Window {
  readonly size: Value | number;
  readonly stride: number;
  readonly rate: number;
  readonly padding: NamedPadding;
}

/** The number of windows, the padding on each side, and the [window, tap] places that they read once that is added. */
export function placeWindows(length: Value, window: Window): Record<'count' | 'before' | 'after' | 'places', Value> {
  const { size, stride, rate, padding } = window;
  const span = plus(times(minus(size, 1), rate), 1);
  const starts = padding === 'SAME' ? length : plus(minus(length, span), 1);
  const count = ops.floorDiv(plus(starts, stride - 1), stride);
  const extra = ops.maximum(minus(plus(times(minus(count, 1), stride), span), length), 0);
  const before = ops.floorDiv(extra, 2);
  const places = plus(ops.expandDims(times(countUpTo(count), stride), 1), times(countUpTo(size), rate));
  return { count, before, after: minus(extra, before), places };
}

/** Replaces an axis with two: the windows along it, and the places in each. Padding reads as zero. */
export function unfold(x: Value, axis: number, rank: number, window: Window): Value {
  const { before, after, places } = placeWindows(sizeAlong(x, axis), window);
  const paddings = Array.from({ length: rank }, (_, i) => (i === axis ? [before, after] : Int32Array.of(0, 0)));
  return ops.gather(ops.pad(x, ops.cast(0, { dtype: x.type }), paddings), places, axis);
}

/** Joins runs of neighbouring axes, of the given lengths. */
export function joinAxes(x: Value, runs: readonly number[]): Value {
  let axis = 0;
  const sizes = runs.map((length) =>
    Array.from({ length }, () => sizeAlong(x, axis++)).reduce((product, size) => times(product, size)),
  );
  return ops.reshape(x, sizes);
}

/** Each window of NHWC images, as the channels of one pixel. */
export function extractPatches(images: Value, [down, across]: readonly Window[]): Value {
  const unfolded = unfold(unfold(images, 2, 4, across), 1, 5, down);
  return joinAxes(ops.transpose(unfolded, [0, 1, 3, 2, 4, 5]), [1, 1, 1, 3]);
}
