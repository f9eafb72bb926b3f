// What training lowers. In `compile`, a class's name in snake case stands for it with its defaults.

import type { Value } from '../../graph/dispatch/bind.js';
import type { TensorLike } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import { Configured } from '../base/config.js';
import type { ConfigOf, Fields, OptionsOf } from '../base/fields.js';
import * as field from '../base/fields.js';
import * as functions from './loss-functions.js';
import { CROSSENTROPY, FOCAL } from './loss-functions.js';
import { totalWeight, weigh, weightedSum } from './weighting.js';

const LOSS = {
  /** How the samples' losses become one: their mean by default. */
  reduction: field.optional(
    field.choice('sum_over_batch_size', 'sum', 'mean', 'mean_with_sample_weight', 'none'),
    true,
  ),
  /** The class's name in snake case by default. */
  name: field.optional(field.text()),
};

/** The options of a loss: those that all have, and its own fields. */
export type LossOptions<F extends Fields = Record<never, never>> = OptionsOf<typeof LOSS & F>;

/** A loss. Extend it with `call`, which gives the loss of each sample. */
export abstract class Loss<F extends Fields = Record<never, never>> extends Configured<typeof LOSS & F> {
  constructor(options?: LossOptions);
  /** @internal */
  constructor(options: unknown, className: string, fields?: F);
  constructor(options?: unknown, className?: string, fields?: F) {
    const known = className
      ? options
      : Object.fromEntries(Object.entries(options ?? {}).filter(([name]) => name in LOSS));
    super(className ?? new.target.name, { ...LOSS, ...fields } as typeof LOSS & F, known);
  }

  /** The loss of each sample. */
  abstract call(yTrue: Value, yPred: Value): Value;

  /** The loss of a batch. Steps that the predictions' mask hides are left out. */
  apply(yTrue: TensorLike, yPred: TensorLike, { sampleWeight }: { sampleWeight?: TensorLike } = {}): Tensor {
    const { reduction } = this.config as ConfigOf<typeof LOSS>;
    return tidy(() => {
      const values = this.call(yTrue as Value, yPred as Value);
      const { weights, mask } = weigh(values, yPred as Value, sampleWeight as Value);
      if (reduction === null || reduction === 'none') return weights ? ops.multiplyNoNan(values, weights) : values;
      const sum = weightedSum(values, weights);
      return reduction === 'sum'
        ? sum
        : ops.divideNoNan(sum, totalWeight(values, reduction === 'mean_with_sample_weight' ? weights : mask));
    }) as Tensor;
  }
}

const AXIS = { axis: field.integer(-1) };
const HUBER = { delta: field.number(1) };
const BINARY_FOCAL = { applyClassBalancing: field.flag(), ...FOCAL };
const SPARSE = {
  fromLogits: CROSSENTROPY.fromLogits,
  /** A class whose samples are left out, such as that of padding. */
  ignoreClass: field.optional(field.integer()),
  ...AXIS,
};

/** The mean of the squares of the errors. */
export class MeanSquaredError extends Loss {
  constructor(options?: LossOptions) {
    super(options, 'MeanSquaredError');
  }

  call(yTrue: Value, yPred: Value): Value {
    return functions.meanSquaredError(yTrue, yPred);
  }
}

/** The mean size of the errors. */
export class MeanAbsoluteError extends Loss {
  constructor(options?: LossOptions) {
    super(options, 'MeanAbsoluteError');
  }

  call(yTrue: Value, yPred: Value): Value {
    return functions.meanAbsoluteError(yTrue, yPred);
  }
}

/** The mean size of the errors, in percent of the targets. */
export class MeanAbsolutePercentageError extends Loss {
  constructor(options?: LossOptions) {
    super(options, 'MeanAbsolutePercentageError');
  }

  call(yTrue: Value, yPred: Value): Value {
    return functions.meanAbsolutePercentageError(yTrue, yPred);
  }
}

/** The mean squared error of `log(1 + x)`. */
export class MeanSquaredLogarithmicError extends Loss {
  constructor(options?: LossOptions) {
    super(options, 'MeanSquaredLogarithmicError');
  }

  call(yTrue: Value, yPred: Value): Value {
    return functions.meanSquaredLogarithmicError(yTrue, yPred);
  }
}

/** Half the squared error up to `delta`, which is 1 by default, and linear beyond it. */
export class Huber extends Loss<typeof HUBER> {
  constructor(options?: LossOptions<typeof HUBER>) {
    super(options, 'Huber', HUBER);
  }

  call(yTrue: Value, yPred: Value): Value {
    return functions.huber(yTrue, yPred, this.config);
  }
}

/** The mean of `log(cosh(error))`. */
export class LogCosh extends Loss {
  constructor(options?: LossOptions) {
    super(options, 'LogCosh');
  }

  call(yTrue: Value, yPred: Value): Value {
    return functions.logCosh(yTrue, yPred);
  }
}

/** The negative of the cosine between the targets and the predictions. */
export class CosineSimilarity extends Loss<typeof AXIS> {
  constructor(options?: LossOptions<typeof AXIS>) {
    super(options, 'CosineSimilarity', AXIS);
  }

  call(yTrue: Value, yPred: Value): Value {
    return ops.negative(functions.cosine(yTrue, yPred, this.config));
  }
}

/** The mean of `max(1 - yTrue * yPred, 0)`, for targets of -1 and 1, or 0 and 1. */
export class Hinge extends Loss {
  constructor(options?: LossOptions) {
    super(options, 'Hinge');
  }

  call(yTrue: Value, yPred: Value): Value {
    return functions.hinge(yTrue, yPred);
  }
}

/** As `Hinge`, with each term squared. */
export class SquaredHinge extends Loss {
  constructor(options?: LossOptions) {
    super(options, 'SquaredHinge');
  }

  call(yTrue: Value, yPred: Value): Value {
    return functions.squaredHinge(yTrue, yPred);
  }
}

/** How far the right class is from leading all others by 1. */
export class CategoricalHinge extends Loss {
  constructor(options?: LossOptions) {
    super(options, 'CategoricalHinge');
  }

  call(yTrue: Value, yPred: Value): Value {
    return functions.categoricalHinge(yTrue, yPred);
  }
}

/** The mean of `yPred - yTrue * log(yPred)`. */
export class Poisson extends Loss {
  constructor(options?: LossOptions) {
    super(options, 'Poisson');
  }

  call(yTrue: Value, yPred: Value): Value {
    return functions.poisson(yTrue, yPred);
  }
}

/** The divergence of Kullback and Leibler. */
export class KLDivergence extends Loss {
  constructor(options?: LossOptions) {
    super(options, 'KLDivergence');
  }

  call(yTrue: Value, yPred: Value): Value {
    return functions.klDivergence(yTrue, yPred);
  }
}

/** For targets of 0 and 1, each of which has a probability of its own. */
export class BinaryCrossentropy extends Loss<typeof CROSSENTROPY> {
  constructor(options?: LossOptions<typeof CROSSENTROPY>) {
    super(options, 'BinaryCrossentropy', CROSSENTROPY);
  }

  call(yTrue: Value, yPred: Value): Value {
    return functions.binaryCrossentropy(yTrue, yPred, this.config);
  }
}

/** A `BinaryCrossentropy` in which easy samples count less, as in Lin and others (2017). */
export class BinaryFocalCrossentropy extends Loss<typeof BINARY_FOCAL> {
  constructor(options?: LossOptions<typeof BINARY_FOCAL>) {
    super(options, 'BinaryFocalCrossentropy', BINARY_FOCAL);
  }

  call(yTrue: Value, yPred: Value): Value {
    return functions.binaryFocalCrossentropy(yTrue, yPred, this.config);
  }
}

/** For one-hot targets. */
export class CategoricalCrossentropy extends Loss<typeof CROSSENTROPY> {
  constructor(options?: LossOptions<typeof CROSSENTROPY>) {
    super(options, 'CategoricalCrossentropy', CROSSENTROPY);
  }

  call(yTrue: Value, yPred: Value): Value {
    return functions.categoricalCrossentropy(yTrue, yPred, this.config);
  }
}

/** A `CategoricalCrossentropy` in which easy samples count less. */
export class CategoricalFocalCrossentropy extends Loss<typeof FOCAL> {
  constructor(options?: LossOptions<typeof FOCAL>) {
    super(options, 'CategoricalFocalCrossentropy', FOCAL);
  }

  call(yTrue: Value, yPred: Value): Value {
    return functions.categoricalFocalCrossentropy(yTrue, yPred, this.config);
  }
}

/** For targets that are class numbers. */
export class SparseCategoricalCrossentropy extends Loss<typeof SPARSE> {
  constructor(options?: LossOptions<typeof SPARSE>) {
    super(options, 'SparseCategoricalCrossentropy', SPARSE);
  }

  call(yTrue: Value, yPred: Value): Value {
    return functions.sparseCategoricalCrossentropy(yTrue, yPred, this.config);
  }
}
