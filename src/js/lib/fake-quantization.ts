import { bind, type Value } from '../graph/dispatch/bind.js';
import { refuse } from '../runtime/errors.js';
import { withGradientOf } from './scalars.js';

const roundHalfUp = (x: Value): Value => bind('floor', [bind('add', [x, 0.5])]);

/**
 * Rounds float32 to 2^bits levels from `min` to `max`, which are first nudged so that zero is a level. The gradient
 * passes straight through the rounding, to `x` inside the range and to the nearer bound outside it.
 */
export function fakeQuantize(x: Value, min: Value, max: Value, bits: number, narrowRange: boolean): Value {
  if (!(bits >= 2 && bits <= 16)) refuse('INVALID_ARGUMENT', 'fakeQuant', `numBits must be from 2 to 16, not ${bits}`);
  const [first, last] = [Number(narrowRange), 2 ** bits - 1];
  const fixed = (value: Value): Value => bind('stopGradient', [value]);
  const span = fixed(bind('subtract', [max, min]));
  // A range that has not been trained yet is empty, and gives zeros.
  const [step, perStep] = [bind('divide', [span, last - first]), bind('divideNoNan', [last - first, span])];
  const exactZero = bind('subtract', [first, bind('divideNoNan', [fixed(min), step])]);
  const zero = roundHalfUp(bind('clipByValue', [exactZero, first, last]));
  const nudged = (level: number, bound: Value): Value =>
    withGradientOf(bind('multiply', [bind('subtract', [level, zero]), step]), bound);
  const [low, high] = [nudged(first, min), nudged(last, max)];
  const clamped = bind('clipByValue', [x, low, high]);
  const steps = bind('multiply', [bind('subtract', [clamped, low]), perStep]);
  const level = roundHalfUp(bind('subtract', [steps, bind('subtract', [zero, first])]));
  return withGradientOf(fixed(bind('multiply', [level, step])), clamped);
}
