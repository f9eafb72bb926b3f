// Random choices among classes and orders.

import type { Arg } from '../../graph/dispatch/bind.js';
import { seedInput, settingInput } from '../../graph/dispatch/integers.js';
import type { Alike, Asked, DTypeOptions, Integer, Integers, Operand, Result } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { opNamed } from '../../runtime/core/op-table.js';
import type { DTypeLike } from '../../runtime/dtypes.js';
import { compose } from '../calling/invoke.js';
import { choice, dtypeOr, floatOperand, operand } from '../calling/operands.js';
import { drawSeeded, type SeedOptions } from './distributions.js';

const classDType = (dtype: unknown): 'int32' | 'int64' => choice('dtype', dtypeOr(dtype, 'int64'), ['int32', 'int64']);

/** For each row of unnormalized log probabilities, `numSamples` class numbers. They are int64 by default. */
export const categorical: <X extends Operand, D extends DTypeLike = never>(
  logits: X,
  numSamples: Integer,
  options?: DTypeOptions<D> & SeedOptions,
) => Result<X, Asked<D, 'int64'>> = (...args) =>
  compose(
    'random.categorical',
    'logits numSamples; ; dtype seed',
    args,
    (logits: unknown, count: unknown, { dtype, seed }: DTypeOptions & SeedOptions) => {
      const [inputs, type] = [[floatOperand(logits), settingInput('', 'numSamples', count)], classDType(dtype)];
      return inDType(drawSeeded(opNamed('random.categorical'), inputs, seed), type);
    },
  );

/** As `categorical`, and the same on every call. */
export const statelessCategorical: <X extends Operand, K extends Integers, D extends DTypeLike = never>(
  logits: X,
  numSamples: Integer,
  seed: K,
  options?: DTypeOptions<D>,
) => Result<X | K, Asked<D, 'int64'>> = (...args) =>
  compose(
    'random.statelessCategorical',
    'logits numSamples seed; dtype',
    args,
    (logits: Arg, count: unknown, seed: unknown, { dtype }: DTypeOptions) =>
      ops.randomStatelessCategorical(logits, settingInput('', 'numSamples', count), seedInput('', seed), {
        dtype: classDType(dtype),
      }),
  );

/** The slices along the first axis, in a random order. */
export const shuffle: <X extends Operand>(value: X, options?: SeedOptions) => Alike<X> = (...args) =>
  compose('random.shuffle', 'value; seed', args, (value: unknown, { seed }: SeedOptions) => {
    const x = operand(value);
    return x.shape?.length === 0 ? x : ops.gather(x, drawSeeded(opNamed('random.permutation'), [x], seed), 0);
  });
