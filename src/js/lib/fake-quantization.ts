import type { Value } from '../graph/dispatch/bind.js';
import { refuse } from '../runtime/errors.js';
import * as ops from './ops.js';
import { withGradientOf } from './scalars.js';

const roundHalfUp = (x: Value): Value => ops.floor(ops.add(x, 0.5));

/**
 * Rounds float32 to 2^bits levels from `min` to `max`, which are first nudged so that zero is a level. The gradient
 * passes straight through the rounding, to `x` inside the range and to the nearer bound outside it.
 */
export function fakeQuantize(x: Value, min: Value, max: Value, bits: number, narrowRange: boolean): Value {
  if (!(bits >= 2 && bits <= 16)) refuse('INVALID_ARGUMENT', 'fakeQuant', `numBits must be from 2 to 16, not ${bits}`);
  const [first, last] = [Number(narrowRange), 2 ** bits - 1];
  const fixed = (value: Value): Value => ops.stopGradient(value);
  const span = fixed(ops.subtract(max, min));
  // A range that has not been trained yet is empty, and gives zeros.
  const [step, perStep] = [ops.divide(span, last - first), ops.divideNoNan(last - first, span)];
  const exactZero = ops.subtract(first, ops.divideNoNan(fixed(min), step));
  const zero = roundHalfUp(ops.clipByValue(exactZero, first, last));
  const nudged = (level: number, bound: Value): Value =>
    withGradientOf(ops.multiply(ops.subtract(level, zero), step), bound);
  const [low, high] = [nudged(first, min), nudged(last, max)];
  const clamped = ops.clipByValue(x, low, high);
  const steps = ops.multiply(ops.subtract(clamped, low), perStep);
  const level = roundHalfUp(ops.subtract(steps, ops.subtract(zero, first)));
  return withGradientOf(fixed(ops.multiply(level, step)), clamped);
}
