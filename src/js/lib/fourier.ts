// Fourier transforms over the last two or three axes, which are done one axis at a time.
import type { Value } from '../graph/dispatch/bind.js';
import * as ops from './ops.js';
import { countUpTo } from './scalars.js';

/** Exchanges the last axis with the one that is 1 or 2 before it. */
const exchanged = (x: Value, distance: number): Value =>
  ops.einsum([x], { equation: distance === 1 ? '...ij->...ji' : '...ijk->...kji' });

/** Transforms the `rank - 1` axes before the last. */
function alongOuterAxes(x: Value, rank: number, transform: (x: Value) => Value): Value {
  return rank === 1 ? x : alongOuterAxes(exchanged(transform(exchanged(x, rank - 1)), rank - 1), rank - 1, transform);
}

/** Cuts those axes to their lengths, and gives the length for the last axis too. */
function cut(x: Value, rank: number, lengths: Value): [Value, Value] {
  const sizes = ops.unstack(lengths, { count: rank });
  return [
    sizes.slice(0, -1).reduce((rest, size, i) => ops.gather(rest, countUpTo(size), i - rank), x),
    sizes[rank - 1],
  ];
}

export const fftN = (x: Value, rank: number): Value => alongOuterAxes(ops.fft(x), rank, ops.fft);
export const ifftN = (x: Value, rank: number): Value => alongOuterAxes(ops.ifft(x), rank, ops.ifft);

/** Only the last axis may be shorter than its length, and only if it is `padded`. */
export function rfftN(x: Value, rank: number, lengths: Value, padded: boolean): Value {
  const [signal, length] = cut(x, rank, lengths);
  return alongOuterAxes(ops.rfft(signal, length, { padded }), rank, ops.fft);
}

export function irfftN(x: Value, rank: number, lengths: Value, padded: boolean): Value {
  const [spectrum, length] = cut(x, rank, lengths);
  return ops.irfft(alongOuterAxes(spectrum, rank, ops.ifft), length, { padded });
}
