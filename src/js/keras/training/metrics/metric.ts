import type { Value } from '../../../graph/dispatch/bind.js';
import { eagerly } from '../../../graph/dispatch/context.js';
import type { TensorLike } from '../../../graph/operand-types.js';
import type { Variable } from '../../../graph/variable.js';
import * as ops from '../../../lib/ops.js';
import { inDType } from '../../../lib/scalars.js';
import type { DType } from '../../../runtime/data-type.js';
import { tidy } from '../../../runtime/scope.js';
import type { Tensor } from '../../../runtime/tensor.js';
import { Configured, snakeCase } from '../../base/config.js';
import type { Fields, OptionsOf } from '../../base/fields.js';
import * as field from '../../base/fields.js';
import { asInput } from '../../base/shapes.js';
import { aside, Weight } from '../../base/weight.js';
import type { SampleFunction } from '../loss-functions.js';
import { totalWeight, weigh, weightedSum } from '../weighting.js';

/** The options of every metric. */
export const METRIC = {
  /** Its key in the logs: by default, the class's name in snake case. */
  name: field.optional(field.text()),
};

/** The options of a metric: its name, and its own fields. */
export type MetricOptions<F extends Fields = Record<never, never>> = OptionsOf<typeof METRIC & F>;

/** A figure that is gathered over batches. Extend it with `updateState` and `result`, on variables from `addVariable`. */
export abstract class Metric<F extends Fields = Record<never, never>> extends Configured<typeof METRIC & F> {
  /** Its key in the logs. */
  readonly name: string;
  readonly #variables: Weight[] = [];

  constructor(options?: MetricOptions);
  /** @internal */
  constructor(options: unknown, className: string, fields?: F);
  constructor(options?: unknown, className?: string, fields?: F) {
    const known = className ? options : { name: (options as MetricOptions | undefined)?.name };
    super(className ?? new.target.name, { ...METRIC, ...fields } as typeof METRIC & F, known);
    this.name = (this.config.name as string | null) ?? snakeCase(this.className);
  }

  /** Takes in a batch. In `fit` it is traced, so it may only use ops and assign variables. */
  abstract updateState(yTrue: TensorLike, yPred: TensorLike, sampleWeight?: TensorLike): void;

  /** The figure for the batches so far. */
  abstract result(): number;

  /** Forgets the batches so far. */
  resetState(): void {
    for (const variable of this.#variables) aside(() => void variable.assign(variable.spec.initial()));
  }

  /** A variable that starts at zero. It is float64 by default, so that a count stays exact. */
  addVariable({ shape = [], dtype = 'float64' }: { shape?: readonly number[]; dtype?: DType } = {}): Variable {
    const initial = (): Value => ops.zeros(asInput(shape), { dtype });
    const variable = eagerly(() => new Weight({ name: this.name, shape, dtype, trainable: false, initial }));
    this.#variables.push(variable);
    return variable as unknown as Variable;
  }

  /** Frees its variables. */
  dispose(): void {
    for (const variable of this.#variables) variable.dispose();
  }
}

export const numbersIn = (variable: Variable): number[] => Array.from(variable.data() as Float64Array);

/** A ratio that is 0 where there is nothing to divide by. */
export const ratio = (part: number, whole: number): number => (whole === 0 ? 0 : part / whole);

/** The weighted mean of some values. */
export abstract class Averaging<F extends Fields = Record<never, never>> extends Metric<F> {
  /** The weighted sum, and the sum of the weights. */
  readonly #sums = this.addVariable({ shape: [2] });

  result(): number {
    const [total, weight] = numbersIn(this.#sums);
    return ratio(total, weight);
  }

  /** @internal */
  protected add(values: Value, weights: Value | undefined): void {
    this.#sums.assignAdd(inDType(ops.stack([weightedSum(values, weights), totalWeight(values, weights)]), 'float64'));
  }
}

/** The mean of the values that it is given. */
export class Mean extends Averaging {
  constructor(options?: MetricOptions) {
    super(options, 'Mean');
  }

  /** Takes in some values, and a weight for each. */
  updateState(values: TensorLike, sampleWeight?: TensorLike): void {
    tidy(() => {
      const floats = inDType(ops.identity(values), 'float64');
      this.add(floats, weigh(floats, floats, sampleWeight as Value | undefined).weights);
    });
  }
}

/** The mean over the samples of a function of their targets and predictions. */
export abstract class SampleMean<F extends Fields = Record<never, never>> extends Averaging<F> {
  updateState(yTrue: TensorLike, yPred: TensorLike, sampleWeight?: TensorLike): void {
    tidy(() => {
      const scores = this.score(yTrue as Value, yPred as Value);
      const values = scores.dtype === 'float64' ? scores : inDType(scores, 'float32');
      this.add(values, weigh(values, yPred as Value, sampleWeight as Value | undefined).weights);
    });
  }

  /** @internal */
  protected abstract score(yTrue: Value, yPred: Value): Value;
}

/** The mean of any function that gives a number for each sample. */
export class MeanMetricWrapper extends SampleMean {
  constructor(
    readonly fn: SampleFunction,
    options?: MetricOptions,
  ) {
    super({ name: snakeCase(fn.name), ...options }, 'MeanMetricWrapper');
  }

  /** @internal */
  protected score(yTrue: Value, yPred: Value): Value {
    return this.fn(yTrue as Tensor, yPred as Tensor);
  }
}
