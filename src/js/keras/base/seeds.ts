// Random draws whose place in their stream is a variable, so that it is traced and saved as weights are.

import { statelessNormal, statelessUniform, uniform } from '../../api/random/distributions.js';
import type { Value } from '../../graph/dispatch/bind.js';
import { eagerly } from '../../graph/dispatch/context.js';
import * as ops from '../../lib/ops.js';
import { numbersAs } from '../../lib/scalars.js';
import type { DType } from '../../runtime/data-type.js';
import type { Tensor } from '../../runtime/tensor.js';
import { asInput, type Size } from './shapes.js';
import { aside, Weight } from './weight.js';

/** A seed that follows the global one. */
export const drawSeed = (): number => aside(() => (uniform([], 0, 2 ** 31 - 1, 'int32') as Tensor).item() as number);

export class SeedStream {
  #state: Weight | undefined;

  constructor(private readonly seed: number | null) {}

  /** Whether it has drawn, or been restored. Until then it holds nothing. */
  get isStarted(): boolean {
    return this.#state !== undefined;
  }

  /** The seed, and how many draws have been made. */
  get state(): Weight {
    const initial = (): Value => ops.identity(numbersAs([this.seed ?? drawSeed(), 0], 'int64'));
    this.#state ??= eagerly(
      () => new Weight({ name: 'seed', shape: [2], dtype: 'int64', trainable: false, initial }, true),
    );
    return this.#state;
  }

  uniform(sizes: readonly Size[], low = 0, high = 1): Value {
    return statelessUniform(asInput(sizes) as number[], this.#next() as Tensor, low, high);
  }

  normal(sizes: readonly Size[], mean: number, stddev: number): Value {
    return statelessNormal(asInput(sizes) as number[], this.#next() as Tensor, mean, stddev);
  }

  /** Factors that are 0 with the chance `rate`, and otherwise make up for those. */
  dropout(sizes: readonly Size[], rate: number, dtype: DType): Value {
    const scale = numbersAs(rate < 1 ? 1 / (1 - rate) : 0, dtype);
    return ops.where(ops.greaterEqual(this.uniform(sizes), rate), scale, numbersAs(0, dtype));
  }

  #next(): Value {
    const seed = ops.identity(this.state);
    this.state.assignAdd([0, 1]);
    return seed;
  }
}
