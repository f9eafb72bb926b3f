import type { Value } from '../../graph/dispatch/bind.js';
import type { NameOption, Operand, Result } from '../../graph/operand-types.js';
import { fakeQuantize } from '../../lib/fake-quantization.js';
import { compose } from '../calling/invoke.js';
import { flag, integer, operand, quantity, reject } from '../calling/operands.js';

/** How many levels a fake quantization has. */
export interface LevelOptions extends NameOption {
  /** From 2 to 16, and 8 by default. */
  numBits?: number;
  /** Leaves out the lowest level. */
  narrowRange?: boolean;
}

/** Options of `quantization.fakeQuantWithMinMaxArgs`. */
export interface FakeQuantOptions extends LevelOptions {
  /** -6 by default. */
  min?: number;
  /** 6 by default. */
  max?: number;
}

function toLevels(inputs: unknown, min: unknown, max: unknown, { numBits = 8, narrowRange }: LevelOptions): Value {
  const [x, low, high] = [inputs, min, max].map((value) => operand(value, 'float32'));
  if (x.dtype !== 'float32') reject('the dtype', 'float32', x.dtype);
  return fakeQuantize(x, low, high, integer('numBits', numBits), flag('narrowRange', narrowRange));
}

/** Rounds float32 to evenly spaced levels from `min` to `max`, which are nudged so that zero is one of them. */
export const fakeQuantWithMinMaxArgs: <X extends Operand>(
  inputs: X,
  options?: FakeQuantOptions,
) => Result<X, 'float32'> = (...args) =>
  compose(
    'quantization.fakeQuantWithMinMaxArgs',
    'inputs; min max numBits narrowRange',
    args,
    (x: unknown, options: FakeQuantOptions) => {
      const [min, max] = [quantity('min', options.min ?? -6), quantity('max', options.max ?? 6)];
      return min < max ? toLevels(x, min, max, options) : reject('min', `less than max, ${max}`, min);
    },
  );

/** As `fakeQuantWithMinMaxArgs`, with bounds that may be trained: scalars, or vectors along the last axis. */
export const fakeQuantWithMinMaxVars: <X extends Operand, B extends Operand>(
  inputs: X,
  min: B,
  max: Operand,
  options?: LevelOptions,
) => Result<X | B, 'float32'> = (...args) =>
  compose('quantization.fakeQuantWithMinMaxVars', 'inputs min max; numBits narrowRange', args, toLevels);

export { fakeQuantWithMinMaxVars as fakeQuantWithMinMaxVarsPerChannel };
