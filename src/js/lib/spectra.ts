// The pieces of an audio front end. Windows and bases are computed in float64.

import type { Arg, Value } from '../graph/dispatch/bind.js';
import * as ops from './ops.js';
import { countUpTo, inDType, sizeAlong } from './scalars.js';

/** The position in the signal of each sample of each frame. */
export function framePositions(frames: Value, length: Value | number, step: Value | number): Value {
  const starts = ops.multiply(countUpTo(frames), step);
  return ops.add(ops.expandDims(starts, 1), countUpTo(length));
}

/** Every whole frame along an axis, which becomes two. */
export function wholeFrames(signal: Value, length: number, step: number, axis: number): Value {
  const spare = ops.subtract(sizeAlong(signal, axis), length);
  const frames = ops.maximum(ops.add(ops.floorDiv(spare, step), 1), 0);
  return ops.gather(signal, framePositions(frames, length, step), axis);
}

/** `mean - (1 - mean) cos(2 pi i / period)` for each i below `length`. */
export function raisedCosine(length: number, period: number, mean: number): Value {
  const cosine = ops.cos(ops.multiply(countUpTo(length, 'float64'), (2 * Math.PI) / period));
  return ops.subtract(mean, ops.multiply(cosine, 1 - mean));
}

export function enclosingPowerOfTwo(length: number): number {
  return length <= 1 ? 1 : 2 ** (32 - Math.clz32(length - 1));
}

/** The mel scale of the HTK toolkit. */
export function hertzToMel(hertz: Arg): Value {
  return ops.multiply(ops.log1p(ops.divide(hertz, 700)), 1127);
}

/** A column for each band: a triangle over the frequencies in `hertz`, evenly spaced in mels between two edges. */
export function melWeights(hertz: Value, bands: number, lowerEdge: Arg, upperEdge: Arg): Value {
  const low = hertzToMel(lowerEdge);
  const spacing = ops.divide(ops.subtract(hertzToMel(upperEdge), low), bands + 1);
  const places = ops.divide(ops.subtract(hertzToMel(ops.expandDims(hertz, 1)), low), spacing);
  const distances = ops.abs(ops.subtract(places, ops.add(countUpTo(bands, 'float64'), 1)));
  return ops.relu(ops.subtract(1, distances));
}

/** The first `count` vectors of the cosine transform of type II over `length` points, as columns, scaled as in HTK. */
export function cosineBasis(length: Value, count: Value | number): Value {
  const points = inDType(length, 'float64');
  const centres = ops.expandDims(ops.add(countUpTo(length, 'float64'), 0.5), 1);
  const rates = ops.multiply(countUpTo(count, 'float64'), ops.divide(Math.PI, points));
  const scale = ops.sqrt(ops.divide(2, points));
  return ops.multiply(ops.cos(ops.multiply(centres, rates)), scale);
}
