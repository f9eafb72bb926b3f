// The ways of resizing that have no kernel of their own: each is a matrix of weights along each axis.

import type { Arg, Value } from '../../graph/dispatch/bind.js';
import * as ops from '../../lib/ops.js';
import { countUpTo, inDType, sizeAlong } from '../../lib/scalars.js';
import { abs, add, divide, exp, less, maximum, minimum, multiply, relu, square, subtract } from '../elementwise.js';
import { sin } from '../math/transcendental.js';

/** The weight of a pixel at a distance from a sample, up to a factor. */
type Filter = (distance: Value) => Value;

const within = (radius: number, distance: Value, near: Arg, far: Arg = 0): Value =>
  ops.where(less(distance, radius), near, far);

const polynomial = (x: Value, [a, b, c, d]: readonly number[]): Value =>
  add(multiply(add(multiply(add(multiply(x, a), b), x), c), x), d);

const cubic =
  (inner: number[], outer: number[]): Filter =>
  (x) =>
    within(1, x, polynomial(x, inner), within(2, x, polynomial(x, outer)));

function lanczos(radius: number): Filter {
  const sinc = (x: Value): Value => divide(sin(x), x);
  return (x) =>
    within(1e-3, x, 1, within(radius, x, multiply(sinc(multiply(x, Math.PI)), sinc(multiply(x, Math.PI / radius)))));
}

/** Each with the distance past which it is zero. */
const filters = (): Record<string, [Filter, number]> => ({
  bilinear: [(x) => relu(subtract(1, x)), 1],
  // Keys's cubic with a = -1/2, and Mitchell and Netravali's with B = C = 1/3.
  bicubic: [cubic([1.5, -2.5, 0, 1], [-0.5, 2.5, -4, 2]), 2],
  mitchellcubic: [cubic([7 / 6, -2, 0, 8 / 9], [-7 / 18, 2, -10 / 3, 16 / 9]), 2],
  lanczos3: [lanczos(3), 3],
  lanczos5: [lanczos(5), 5],
  gaussian: [(x) => within(1.5, x, exp(multiply(square(x), -2))), 1.5],
});

/** A row for each sample: the share of each pixel in it, and whether TensorFlow reads that pixel, even for no share. */
function band(pixels: Value, samples: Value, method: string, antialias: boolean): [weights: Value, reads: Value] {
  const [before, after] = [pixels, samples].map((count) => inDType(count, 'float32'));
  const [pixel, sample] = [countUpTo(pixels, 'float32'), ops.expandDims(countUpTo(samples, 'float32'), 1)];
  const step = ops.reciprocal(divide(after, before));
  const centres = multiply(add(sample, 0.5), step);
  const distances = abs(subtract(add(pixel, 0.5), centres));
  const rows = (raw: Value, first: Value, end: Value): [Value, Value] => [
    divide(raw, ops.reduceSum(raw, 1, { keepDims: true })),
    ops.logicalAnd(ops.lessEqual(first, pixel), less(pixel, end)),
  ];
  if (method === 'area') {
    const [start, end] = [sample, add(sample, 1)].map((edge) => multiply(edge, divide(before, after)));
    const overlap = relu(minimum(subtract(multiply(add(step, 1), 0.5), distances), minimum(step, 1)));
    return rows(overlap, ops.floor(start), ops.ceil(end));
  }
  const [filter, radius] = filters()[method];
  const stretch = antialias ? maximum(step, 1) : ops.onesLike(step);
  const reach = multiply(stretch, radius);
  const first = relu(ops.ceil(subtract(subtract(centres, reach), 0.5)));
  return rows(filter(divide(distances, stretch)), first, add(first, add(multiply(ops.ceil(reach), 2), 1)));
}

/** Resizes NHWC images to float32. With `antialias`, the filter widens as the images shrink. */
export function resampled(images: Value, size: Value, method: string, antialias: boolean): Value {
  const along = (x: Value, axis: number): Value =>
    ops.bandedProduct(x, ...band(sizeAlong(images, axis), ops.gather(size, axis - 1, 0), method, antialias), { axis });
  return along(along(inDType(images, 'float32'), 1), 2);
}
