// The pieces of an audio front end. Windows and bases are computed in float64.
import { bind, type Value } from '../graph/dispatch/bind.js';
import { countUpTo, inDType, sizeAlong } from './scalars.js';

/** The position in the signal of each sample of each frame. */
export function framePositions(frames: Value, length: Value | number, step: Value | number): Value {
  const starts = bind('multiply', [countUpTo(frames), step]);
  return bind('add', [bind('expandDims', [starts, 1]), countUpTo(length)]);
}

/** Every whole frame along an axis, which becomes two. */
export function wholeFrames(signal: Value, length: number, step: number, axis: number): Value {
  const spare = bind('subtract', [sizeAlong(signal, axis), length]);
  const frames = bind('maximum', [bind('add', [bind('floorDiv', [spare, step]), 1]), 0]);
  return bind('gather', [signal, framePositions(frames, length, step), axis]);
}

/** `mean - (1 - mean) cos(2 pi i / period)` for each i below `length`. */
export function raisedCosine(length: number, period: number, mean: number): Value {
  const cosine = bind('cos', [bind('multiply', [countUpTo(length, 'float64'), (2 * Math.PI) / period])]);
  return bind('subtract', [mean, bind('multiply', [cosine, 1 - mean])]);
}

export function enclosingPowerOfTwo(length: number): number {
  return length <= 1 ? 1 : 2 ** (32 - Math.clz32(length - 1));
}

/** The mel scale of the HTK toolkit. */
export function hertzToMel(hertz: unknown): Value {
  return bind('multiply', [bind('log1p', [bind('divide', [hertz, 700])]), 1127]);
}

/** A column for each band: a triangle over the frequencies in `hertz`, evenly spaced in mels between two edges. */
export function melWeights(hertz: Value, bands: number, lowerEdge: unknown, upperEdge: unknown): Value {
  const low = hertzToMel(lowerEdge);
  const spacing = bind('divide', [bind('subtract', [hertzToMel(upperEdge), low]), bands + 1]);
  const places = bind('divide', [bind('subtract', [hertzToMel(bind('expandDims', [hertz, 1])), low]), spacing]);
  const distances = bind('abs', [bind('subtract', [places, bind('add', [countUpTo(bands, 'float64'), 1])])]);
  return bind('relu', [bind('subtract', [1, distances])]);
}

/** The first `count` vectors of the cosine transform of type II over `length` points, as columns, scaled as in HTK. */
export function cosineBasis(length: Value, count: Value | number): Value {
  const points = inDType(length, 'float64');
  const centres = bind('expandDims', [bind('add', [countUpTo(length, 'float64'), 0.5]), 1]);
  const rates = bind('multiply', [countUpTo(count, 'float64'), bind('divide', [Math.PI, points])]);
  const scale = bind('sqrt', [bind('divide', [2, points])]);
  return bind('multiply', [bind('cos', [bind('multiply', [centres, rates])]), scale]);
}
