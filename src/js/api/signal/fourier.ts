import type { Arg } from '../../graph/dispatch/bind.js';
import { settingInput } from '../../graph/dispatch/integers.js';
import type {
  ComplexOf,
  DTypeOf,
  Integers,
  NameOption,
  Naming,
  Operand,
  RealOf,
  Result,
} from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { sizeAlong } from '../../lib/scalars.js';
import { compose, invoke } from '../calling/invoke.js';
import { floatOperand, operand } from '../calling/operands.js';
import { maximum, multiply, subtract } from '../elementwise.js';

/** A transform along the last axis, which may have any length. */
export type FourierOp = <X extends Operand>(input: X, options?: Naming) => Result<X, ComplexOf<DTypeOf<X>>>;

/** Options of `signal.rfft` and `signal.irfft`. */
export interface RealFourierOptions extends NameOption {
  /** The length of the signal, alone or in a list of one. The input is cut, or padded with zeros, to fit. */
  fftLength?: Integers | null;
}

/** The discrete Fourier transform of complex numbers. */
export const fft: FourierOp = (...args) => invoke('signal.fft', 'input', args, (x: Arg) => ops.fft(x));

/** The inverse of `fft`, which divides by the length. */
export const ifft: FourierOp = (...args) => invoke('signal.ifft', 'input', args, (x: Arg) => ops.ifft(x));

/** The first `fftLength / 2 + 1` terms of the transform of real numbers; the others mirror them. */
export const rfft: <X extends Operand>(
  input: X,
  fftLength?: Integers | RealFourierOptions,
) => Result<X, ComplexOf<DTypeOf<X>>> = (...args) =>
  compose('signal.rfft', 'input; fftLength', args, (input: unknown, { fftLength }: RealFourierOptions) => {
    const x = floatOperand(input);
    return ops.rfft(x, fftLength === undefined ? sizeAlong(x, -1) : settingInput('', 'fftLength', fftLength));
  });

/** The inverse of `rfft`. By default the signal has an even length. */
export const irfft: <X extends Operand>(
  input: X,
  fftLength?: Integers | RealFourierOptions,
) => Result<X, RealOf<DTypeOf<X>>> = (...args) =>
  compose('signal.irfft', 'input; fftLength', args, (input: unknown, { fftLength }: RealFourierOptions) => {
    const x = operand(input);
    if (fftLength !== undefined) return ops.irfft(x, settingInput('', 'fftLength', fftLength));
    return ops.irfft(x, maximum(multiply(subtract(sizeAlong(x, -1), 1), 2), 0));
  });
