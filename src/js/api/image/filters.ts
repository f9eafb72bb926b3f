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

const filters = (): Record<string, Filter> => ({
  bilinear: (x) => relu(subtract(1, x)),
  // Keys's cubic with a = -1/2, and Mitchell and Netravali's with B = C = 1/3.
  bicubic: cubic([1.5, -2.5, 0, 1], [-0.5, 2.5, -4, 2]),
  mitchellcubic: cubic([7 / 6, -2, 0, 8 / 9], [-7 / 18, 2, -10 / 3, 16 / 9]),
  lanczos3: lanczos(3),
  lanczos5: lanczos(5),
  gaussian: (x) => within(1.5, x, exp(multiply(square(x), -2))),
});

/** A row for each sample, with the share of each pixel in it. */
function weights(pixels: Value, samples: Value, method: string, antialias: boolean): Value {
  const step = ops.reciprocal(divide(inDType(samples, 'float32'), inDType(pixels, 'float32')));
  const centres = multiply(add(ops.expandDims(countUpTo(samples, 'float32'), 1), 0.5), step);
  const distances = abs(subtract(add(countUpTo(pixels, 'float32'), 0.5), centres));
  const raw =
    method === 'area'
      ? relu(minimum(subtract(multiply(add(step, 1), 0.5), distances), minimum(step, 1)))
      : filters()[method](antialias ? divide(distances, maximum(step, 1)) : distances);
  return divide(raw, ops.reduceSum(raw, 1, { keepDims: true }));
}

/** Resizes NHWC images to float32. With `antialias`, the filter widens as the images shrink. */
export function resampled(images: Value, size: Value, method: string, antialias: boolean): Value {
  return ['ih,bhwc->biwc', 'jw,biwc->bijc'].reduce(
    (x, equation, axis) =>
      ops.einsum([weights(sizeAlong(images, axis + 1), ops.gather(size, axis, 0), method, antialias), x], {
        equation,
      }),
    inDType(images, 'float32'),
  );
}
