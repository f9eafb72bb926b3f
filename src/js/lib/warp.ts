// Projective transforms of NHWC images, which Keras uses for its random rotations, zooms, shears and shifts.

import type { Value } from '../graph/dispatch/bind.js';
import { atMost, equal, less, minus, over, plus, times, where } from './algebra.js';
import * as ops from './ops.js';
import { countUpTo, inDType, sizeAlong } from './scalars.js';

/** Brings places from outside an axis onto it. With `CONSTANT` they stay where they are. */
function folded(place: Value, length: Value, mode: string): Value {
  const last = minus(length, 1);
  if (mode === 'CONSTANT') return place;
  if (mode === 'REFLECT') {
    const period = times(length, 2);
    place = ops.floorMod(place, period);
    place = where(less(place, length), place, minus(minus(period, place), 1));
  } else if (mode === 'WRAP') {
    // TensorFlow counts the turns in `last`, and takes them off in `length`.
    const turns = minus(ops.truncateDiv(place, ops.maximum(last, 1)), inDType(less(place, 0), 'float32'));
    place = where(atMost(0, times(place, minus(last, place))), place, minus(place, times(turns, length)));
  }
  return ops.clipByValue(place, 0, last);
}

export interface Warping {
  /** What lies outside the image. */
  readonly mode: 'CONSTANT' | 'REFLECT' | 'WRAP' | 'NEAREST';
  readonly interpolation: 'NEAREST' | 'BILINEAR';
}

/** Each row of `transforms` has the 8 numbers that take a pixel of the result, of [height, width] `size`, to its source. */
export function warp(
  images: Value,
  transforms: Value,
  size: Value,
  fill: Value,
  { mode, interpolation }: Warping,
): Value {
  // Everything broadcasts against [image, row, column, 1].
  const along = (values: Value, axis: number): Value => ops.reshape(values, [-1, 1, 1, 1].slice(0, 4 - axis));
  const [row, column] = [0, 1].map((i) => along(countUpTo(ops.gather(size, i, 0), 'float32'), i + 1));
  const term = (i: number): Value => along(ops.gather(transforms, i, 1), 0);
  const linear = (i: number): Value => plus(times(term(i), column), times(term(i + 1), row));
  const divisor = plus(linear(6), 1);
  const lengths = [1, 2].map((axis) => inDType(sizeAlong(images, axis), 'float32'));
  const [y, x] = [3, 0].map((first, i) =>
    // -2 is far enough out that a blend reads nothing but the fill.
    where(equal(divisor, 0), -2, folded(over(plus(linear(first), term(first + 2)), divisor), lengths[i], mode)),
  );
  const border = [0, 1, 1, 0].map((width) => [width, width]);
  const bordered = ops.pad(images, inDType(fill, images.dtype), border);
  const image = along(countUpTo(sizeAlong(images, 0)), 0);
  const pixelAt = (...place: Value[]): Value => {
    const [top, left] = place.map((at, i) => inDType(plus(ops.clipByValue(at, -1, lengths[i]), 1), 'int32'));
    const index = plus(plus(times(image, [1, 0, 0]), times(top, [0, 1, 0])), times(left, [0, 0, 1]));
    return ops.gatherNd(bordered, index);
  };
  if (interpolation === 'NEAREST') {
    return pixelAt(...[y, x].map((at) => where(atMost(at, -0.5), -1, ops.floor(plus(at, 0.5)))));
  }
  const blend = (at: Value, read: (whole: Value) => Value): Value => {
    const before = ops.floor(at);
    const after = plus(before, 1);
    return plus(times(minus(after, at), read(before)), times(minus(at, before), read(after)));
  };
  const blended = blend(y, (top) => blend(x, (left) => inDType(pixelAt(top, left), 'float32')));
  return inDType(blended, images.dtype);
}
