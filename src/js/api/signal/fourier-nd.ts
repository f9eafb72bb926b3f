// Fourier transforms over the last two or three axes.

import type { Value } from '../../graph/dispatch/bind.js';
import type { ComplexOf, DTypeOf, Integers, Operand, RealOf, Result } from '../../graph/operand-types.js';
import { fftN, ifftN, irfftN, rfftN } from '../../lib/fourier.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { compose } from '../calling/invoke.js';
import { floatOperand, indexOperand, operand } from '../calling/operands.js';
import type { FourierOp, RealFourierOptions } from './fourier.js';

/** The transform of real numbers, which halves the last axis. `fftLength` has a size for each axis that is transformed. */
export type RealFourierOp = <X extends Operand>(
  input: X,
  fftLength?: Integers | RealFourierOptions,
) => Result<X, ComplexOf<DTypeOf<X>>>;
/** The inverse of a {@link RealFourierOp}. By default the last axis has an even length. */
export type InverseRealFourierOp = <X extends Operand>(
  input: X,
  fftLength?: Integers | RealFourierOptions,
) => Result<X, RealOf<DTypeOf<X>>>;

const lastSizes = (x: Value, rank: number): Value => ops.split(ops.shape(x), 0, [-1, rank], { count: 2 })[1];

/** Pads with zeros those of the last `rank` axes, but for the very last, that are shorter than their length. */
function padded(x: Value, rank: number, lengths: Value): Value {
  const lacking = ops.slice(ops.relu(ops.subtract(lengths, lastSizes(x, rank))), [0], [rank - 1]);
  const after = ops.concat([ops.zeros([ops.subtract(ops.rank(x), rank)], { dtype: 'int32' }), lacking, [0]], 0);
  return ops.pad(
    x,
    ops.zeros(new Int32Array(), { dtype: x.type }),
    ops.stack([ops.zerosLike(after), after], { axis: 1 }),
  );
}

function ofComplex<Results>(name: string, rank: number, transform: typeof fftN, args: readonly unknown[]): Results {
  return compose(`signal.${name}${rank}d`, 'input', args, (input: unknown) => transform(operand(input), rank));
}

function ofReal<Results>(name: 'rfft' | 'irfft', rank: number, args: readonly unknown[]): Results {
  return compose(
    `signal.${name}${rank}d`,
    'input; fftLength',
    args,
    (input: unknown, { fftLength }: RealFourierOptions) => {
      const [x, transform] = name === 'rfft' ? [floatOperand(input), rfftN] : [operand(input), irfftN];
      if (fftLength !== undefined) {
        const lengths = inDType(indexOperand(fftLength), 'int32');
        return transform(padded(x, rank, lengths), rank, lengths, true);
      }
      const sizes = ops.unstack(lastSizes(x, rank), { count: rank });
      if (name === 'irfft') sizes[rank - 1] = ops.relu(ops.multiply(ops.subtract(sizes[rank - 1], 1), 2));
      return transform(x, rank, ops.stack(sizes), true);
    },
  );
}

/** `fft` over the last two axes. */
export const fft2d: FourierOp = (...args) => ofComplex('fft', 2, fftN, args);
/** `fft` over the last three axes. */
export const fft3d: FourierOp = (...args) => ofComplex('fft', 3, fftN, args);
/** The inverse of `fft2d`. */
export const ifft2d: FourierOp = (...args) => ofComplex('ifft', 2, ifftN, args);
/** The inverse of `fft3d`. */
export const ifft3d: FourierOp = (...args) => ofComplex('ifft', 3, ifftN, args);
/** `rfft` over the last two axes. */
export const rfft2d: RealFourierOp = (...args) => ofReal('rfft', 2, args);
/** `rfft` over the last three axes. */
export const rfft3d: RealFourierOp = (...args) => ofReal('rfft', 3, args);
/** The inverse of `rfft2d`. */
export const irfft2d: InverseRealFourierOp = (...args) => ofReal('irfft', 2, args);
/** The inverse of `rfft3d`. */
export const irfft3d: InverseRealFourierOp = (...args) => ofReal('irfft', 3, args);
