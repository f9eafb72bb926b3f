// Fourier transforms. It ignores the lengths of the real ones, and keeps no batch axes in the others.
import type { Value } from '../../../graph/dispatch/bind.js';
import * as ops from '../../../lib/ops.js';
import { sizeAlong } from '../../../lib/scalars.js';
import { countTo } from '../../count-to.js';
import { joinShapes, known, type Rule, type Rules, rankOf } from './rule.js';

const transform =
  (op: string): Rule =>
  ([x], _, { emit }) => {
    const rows = ops.reshape(x, joinShapes(-1, sizeAlong(x, -1)));
    return ops.reshape(emit(op, [rows], {}, [rows])[0], ops.shape(x));
  };

const lastAxis = (x: Value, begin: number, end: number, step = 1): Value =>
  ops.stridedSlice(x, [0, begin], [0, end], [1, step], { ellipsisMask: 1 });

/** Cuts the last axis, or fills it with zeros. */
function resized(x: Value, length: number): Value {
  if (x.shape?.at(-1) === length) return x;
  const rank = rankOf(x);
  return lastAxis(
    ops.pad(
      x,
      0,
      countTo(rank).map((axis) => [0, axis === rank - 1 ? length : 0]),
    ),
    0,
    length,
  );
}

const rfft: Rule = ([x, given]) => {
  const [length] = known(given, 'length');
  return lastAxis(ops.fft(ops.cast(resized(x, length), { dtype: 'complex64' })), 0, Math.floor(length / 2) + 1);
};

const irfft: Rule = ([x, given]) => {
  const [length] = known(given, 'length');
  const half = Math.floor(length / 2) + 1;
  const [real, imaginary] = [ops.real(x), ops.imag(x)].map((part) => resized(part, half));
  const mirrored = (part: Value): Value => lastAxis(part, length - half, 0, -1);
  const whole = ops.complex(
    ops.concat([real, mirrored(real)], -1),
    ops.concat([imaginary, ops.negative(mirrored(imaginary))], -1),
  );
  return ops.real(ops.ifft(whole));
};

export const signalRules = (): Rules => ({ fft: transform('FFT'), ifft: transform('IFFT'), rfft, irfft });
