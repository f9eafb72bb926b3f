import type { Value } from '../../graph/dispatch/bind.js';
import type { Alike, Integer, Integers, NameOption, Operand } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { sizeAlong } from '../../lib/scalars.js';
import { compose } from '../calling/invoke.js';
import { floatOperand, reject, requireKind } from '../calling/operands.js';
import { divide, greaterEqual, multiply, subtract } from '../elementwise.js';
import { type SeedOptions, type StatelessAlgorithm, statelessUniform, uniform } from '../random/distributions.js';

/** Options of `nn.dropout`. */
export interface DropoutOptions extends NameOption {
  /** The shape of the draws, which broadcast: along an axis of size 1 all go or stay together. `null` is the size in `x`. */
  noiseShape?: Integers | readonly (Integer | null)[] | null;
}

/** Options of `nn.experimental.statelessDropout`. */
export interface StatelessDropoutOptions extends DropoutOptions {
  /** The generator. */
  rngAlg?: StatelessAlgorithm | null;
}

function drop(given: unknown, rate: Operand, noiseShape: unknown, draw: (shape: Integers, x: Value) => Value): Value {
  const x = requireKind(floatOperand(given), 'float');
  if (typeof rate === 'number' && !(rate >= 0 && rate < 1)) reject('rate', 'from 0 to below 1', rate);
  const scaled = typeof rate === 'number' ? multiply(x, 1 / (1 - rate)) : divide(x, subtract(1, rate));
  const shape = Array.isArray(noiseShape) ? noiseShape.map((size, axis) => size ?? sizeAlong(x, axis)) : noiseShape;
  return ops.where(greaterEqual(draw((shape as Integers) ?? ops.shape(x), x), rate), scaled, 0);
}

/** Zeroes each element with the chance `rate`, and scales up the rest so that the mean is kept. */
export const dropout: <X extends Operand>(x: X, rate: Operand, options?: DropoutOptions & SeedOptions) => Alike<X> = (
  ...args
) =>
  compose(
    'nn.dropout',
    'x rate; noiseShape seed',
    args,
    (given: unknown, rate: Operand, { noiseShape, seed }: DropoutOptions & SeedOptions) =>
      drop(given, rate, noiseShape, (shape, { dtype }) => uniform(shape, { dtype, seed })),
  );

/** As `nn.dropout`, and the same on every call. */
export const statelessDropout: <X extends Operand, K extends Integers>(
  x: X,
  rate: Operand,
  seed: K,
  options?: StatelessDropoutOptions,
) => Alike<X, K> = (...args) =>
  compose(
    'nn.experimental.statelessDropout',
    'x rate seed; rngAlg noiseShape',
    args,
    (given: unknown, rate: Operand, seed: Integers, { rngAlg, noiseShape }: StatelessDropoutOptions) =>
      drop(given, rate, noiseShape, (shape, { dtype }) =>
        statelessUniform(shape, seed, { dtype, alg: rngAlg ?? undefined }),
      ),
  );
