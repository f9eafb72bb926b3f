// Hue, saturation and contrast, of float images whose last axis is red, green and blue.
import type { Value } from '../graph/dispatch/bind.js';
import { equal, minus, overOrZero, plus, times, where } from './algebra.js';
import * as ops from './ops.js';
import { inDType, widened } from './scalars.js';

const channelsOf = (image: Value): Value[] => ops.unstack(image, { count: 3, axis: -1 });
const imageOf = (channels: Value[]): Value => ops.stack(channels, { axis: -1 });

/** The hue from 0 to 1, the greatest channel, and how far the least is below it. */
function analyse(image: Value): [hue: Value, value: Value, range: Value] {
  const [red, green, blue] = channelsOf(image);
  const value = ops.maximum(ops.maximum(red, green), blue);
  const range = minus(value, ops.minimum(ops.minimum(red, green), blue));
  const sector = (centre: number, a: Value, b: Value): Value => plus(overOrZero(minus(a, b), times(range, 6)), centre);
  const hue = where(
    equal(red, value),
    sector(0, green, blue),
    where(equal(green, value), sector(1 / 3, blue, red), sector(2 / 3, red, green)),
  );
  return [where(ops.less(hue, 0), plus(hue, 1), hue), value, range];
}

/** The inverse of {@link analyse}. */
function synthesize(hue: Value, value: Value, range: Value): Value {
  const distance = (centre: number): Value => ops.abs(minus(times(hue, 6), centre));
  const lacks = [minus(2, distance(3)), minus(distance(2), 1), minus(distance(4), 1)];
  return imageOf(lacks.map((lack) => minus(value, times(range, ops.clipByValue(lack, 0, 1)))));
}

const saturationOf = (value: Value, range: Value): Value => where(ops.greater(value, 0), overOrZero(range, value), 0);

export function rgbToHsv(image: Value): Value {
  const [hue, value, range] = analyse(widened(image));
  return inDType(imageOf([hue, saturationOf(value, range), value]), image.dtype);
}

export function hsvToRgb(image: Value): Value {
  const [hue, saturation, value] = channelsOf(widened(image));
  return inDType(synthesize(hue, value, times(saturation, value)), image.dtype);
}

/** Turns the hue by a share of the circle. */
export function adjustHue(image: Value, delta: Value): Value {
  const [hue, value, range] = analyse(widened(image));
  return inDType(synthesize(ops.floorMod(plus(hue, inDType(delta, hue.dtype)), 1), value, range), image.dtype);
}

export function adjustSaturation(image: Value, factor: Value): Value {
  const [hue, value, range] = analyse(widened(image));
  const saturation = ops.clipByValue(times(saturationOf(value, range), inDType(factor, hue.dtype)), 0, 1);
  return inDType(synthesize(hue, value, times(saturation, value)), image.dtype);
}

/** Scales each pixel's distance from the mean of its channel. It takes any number of channels. */
export function adjustContrast(image: Value, factor: Value): Value {
  const x = widened(image);
  const mean = ops.reduceMean(x, [-3, -2], { keepDims: true });
  return inDType(plus(times(minus(x, mean), inDType(factor, x.dtype)), mean), image.dtype);
}
