// The rules of the Fourier transforms.

import type { Value } from '../../graph/dispatch/bind.js';
import { equal, less, minus, over, times, where } from '../../lib/algebra.js';
import * as ops from '../../lib/ops.js';
import { countUpTo, inDType, sizeAlong } from '../../lib/scalars.js';
import type { Rules } from './rule.js';
import { integers, shapedLike } from './shapes.js';

const lengthOf = (x: Value): Value => sizeAlong(x, -1);

/** Cuts the last axis to a length, or pads it with zeros. */
function fitted(x: Value, length: Value): Value {
  const [places, present] = [countUpTo(length), lengthOf(x)];
  const picked = ops.gather(x, ops.minimum(places, minus(present, 1)), integers(-1));
  return where(less(places, present), picked, 0);
}

const adjointTransform = (g: Value): Value => times(ops.ifft(g), inDType(lengthOf(g), g.dtype));

export const signalRules = (): Rules => ({
  fft: (g) => [() => adjointTransform(g)],
  ifft: (g) => [() => over(ops.fft(g), inDType(lengthOf(g), g.dtype))],
  rfft: (g, { inputs: [x, length] }) => [
    () => {
      const whole = fitted(g, ops.reshape(inDType(length, 'int32'), integers([])));
      return shapedLike(fitted(ops.real(adjointTransform(whole)), lengthOf(x)), x);
    },
  ],
  irfft: (g, { inputs: [x, length] }) => [
    () => {
      const spectrum = ops.rfft(g, length);
      // Every bin but the first and the middle one stands for its mirror image too.
      const isAlone = equal(ops.floorMod(times(countUpTo(lengthOf(spectrum)), 2), lengthOf(g)), 0);
      const weights = over(inDType(where(isAlone, 1, 2), x.dtype), inDType(lengthOf(g), x.dtype));
      return shapedLike(fitted(times(spectrum, weights), lengthOf(x)), x);
    },
  ],
});
