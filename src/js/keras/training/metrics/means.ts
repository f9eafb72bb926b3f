// Metrics that are a mean over the samples.

import type { Value } from '../../../graph/dispatch/bind.js';
import { labelMask } from '../../../lib/losses.js';
import * as ops from '../../../lib/ops.js';
import { inDType } from '../../../lib/scalars.js';
import * as field from '../../base/fields.js';
import * as functions from '../loss-functions.js';
import { CROSSENTROPY, classNumbers, paired } from '../loss-functions.js';
import { type MetricOptions, SampleMean } from './metric.js';

const THRESHOLD = { threshold: field.number(0.5) };
const TOP_K = { k: field.count(5) };
const AXIS = { axis: field.integer(-1) };
const SPARSE = { fromLogits: CROSSENTROPY.fromLogits, ...AXIS };

const likeliest = (scores: Value): Value => inDType(ops.argMax(scores, -1), 'int32');

function oneHotClasses(yTrue: Value, yPred: Value): Value {
  return likeliest(paired(yTrue, yPred)[0]);
}

function shareEqual([y, p]: readonly Value[]): Value {
  return ops.reduceMean(inDType(ops.equal(y, p), 'float32'), -1);
}

function decided([y, p]: readonly Value[], threshold: number): Value[] {
  return [y, inDType(ops.greater(p, threshold), y.dtype)];
}

/** Whether fewer than `k` classes score above the right one. */
function isInTop(labels: Value, yPred: Value, k: number): Value {
  const scores = ops.identity(yPred);
  const own = ops.reduceSum(ops.where(labelMask(labels, scores), scores, 0), -1, { keepDims: true });
  return ops.less(ops.reduceSum(inDType(ops.logicalNot(ops.lessEqual(scores, own)), 'int32'), -1), k);
}

/** How often the predictions equal the targets. */
export class Accuracy extends SampleMean {
  constructor(options?: MetricOptions) {
    super(options, 'Accuracy');
  }

  /** @internal */
  protected score(yTrue: Value, yPred: Value): Value {
    return shareEqual(paired(yTrue, yPred));
  }
}

/** How often a probability is on the right side of `threshold`, which is 0.5 by default. */
export class BinaryAccuracy extends SampleMean<typeof THRESHOLD> {
  constructor(options?: MetricOptions<typeof THRESHOLD>) {
    super(options, 'BinaryAccuracy', THRESHOLD);
  }

  /** @internal */
  protected score(yTrue: Value, yPred: Value): Value {
    return shareEqual(decided(paired(yTrue, yPred), this.config.threshold));
  }
}

/** How often the likeliest class is that of a one-hot target. */
export class CategoricalAccuracy extends SampleMean {
  constructor(options?: MetricOptions) {
    super(options, 'CategoricalAccuracy');
  }

  /** @internal */
  protected score(yTrue: Value, yPred: Value): Value {
    return ops.equal(oneHotClasses(yTrue, yPred), likeliest(yPred));
  }
}

/** How often the likeliest class is the target. */
export class SparseCategoricalAccuracy extends SampleMean {
  constructor(options?: MetricOptions) {
    super(options, 'SparseCategoricalAccuracy');
  }

  /** @internal */
  protected score(yTrue: Value, yPred: Value): Value {
    return ops.equal(classNumbers(yTrue, yPred), likeliest(yPred));
  }
}

/** How often the class of a one-hot target is among the `k` likeliest: 5 by default. */
export class TopKCategoricalAccuracy extends SampleMean<typeof TOP_K> {
  constructor(options?: MetricOptions<typeof TOP_K>) {
    super(options, 'TopKCategoricalAccuracy', TOP_K);
  }

  /** @internal */
  protected score(yTrue: Value, yPred: Value): Value {
    return isInTop(oneHotClasses(yTrue, yPred), yPred, this.config.k);
  }
}

/** How often the target is among the `k` likeliest classes: 5 by default. */
export class SparseTopKCategoricalAccuracy extends SampleMean<typeof TOP_K> {
  constructor(options?: MetricOptions<typeof TOP_K>) {
    super(options, 'SparseTopKCategoricalAccuracy', TOP_K);
  }

  /** @internal */
  protected score(yTrue: Value, yPred: Value): Value {
    return isInTop(classNumbers(yTrue, yPred), yPred, this.config.k);
  }
}

/** The mean cosine between the targets and the predictions. */
export class CosineSimilarity extends SampleMean<typeof AXIS> {
  constructor(options?: MetricOptions<typeof AXIS>) {
    super(options, 'CosineSimilarity', AXIS);
  }

  /** @internal */
  protected score(yTrue: Value, yPred: Value): Value {
    return functions.cosine(yTrue, yPred, this.config);
  }
}

/** The loss of that name, as a metric. */
export class MeanSquaredError extends SampleMean {
  constructor(options?: MetricOptions) {
    super(options, 'MeanSquaredError');
  }

  /** @internal */
  protected score(yTrue: Value, yPred: Value): Value {
    return functions.meanSquaredError(yTrue, yPred);
  }
}

/** The loss of that name, as a metric. */
export class MeanAbsoluteError extends SampleMean {
  constructor(options?: MetricOptions) {
    super(options, 'MeanAbsoluteError');
  }

  /** @internal */
  protected score(yTrue: Value, yPred: Value): Value {
    return functions.meanAbsoluteError(yTrue, yPred);
  }
}

/** The loss of that name, as a metric. */
export class MeanAbsolutePercentageError extends SampleMean {
  constructor(options?: MetricOptions) {
    super(options, 'MeanAbsolutePercentageError');
  }

  /** @internal */
  protected score(yTrue: Value, yPred: Value): Value {
    return functions.meanAbsolutePercentageError(yTrue, yPred);
  }
}

/** The loss of that name, as a metric. */
export class MeanSquaredLogarithmicError extends SampleMean {
  constructor(options?: MetricOptions) {
    super(options, 'MeanSquaredLogarithmicError');
  }

  /** @internal */
  protected score(yTrue: Value, yPred: Value): Value {
    return functions.meanSquaredLogarithmicError(yTrue, yPred);
  }
}

/** The loss of that name, as a metric. */
export class BinaryCrossentropy extends SampleMean<typeof CROSSENTROPY> {
  constructor(options?: MetricOptions<typeof CROSSENTROPY>) {
    super(options, 'BinaryCrossentropy', CROSSENTROPY);
  }

  /** @internal */
  protected score(yTrue: Value, yPred: Value): Value {
    return functions.binaryCrossentropy(yTrue, yPred, this.config);
  }
}

/** The loss of that name, as a metric. */
export class CategoricalCrossentropy extends SampleMean<typeof CROSSENTROPY> {
  constructor(options?: MetricOptions<typeof CROSSENTROPY>) {
    super(options, 'CategoricalCrossentropy', CROSSENTROPY);
  }

  /** @internal */
  protected score(yTrue: Value, yPred: Value): Value {
    return functions.categoricalCrossentropy(yTrue, yPred, this.config);
  }
}

/** The loss of that name, as a metric. */
export class SparseCategoricalCrossentropy extends SampleMean<typeof SPARSE> {
  constructor(options?: MetricOptions<typeof SPARSE>) {
    super(options, 'SparseCategoricalCrossentropy', SPARSE);
  }

  /** @internal */
  protected score(yTrue: Value, yPred: Value): Value {
    return functions.sparseCategoricalCrossentropy(yTrue, yPred, this.config);
  }
}

/** The root of the mean squared error of all the samples. */
export class RootMeanSquaredError extends SampleMean {
  constructor(options?: MetricOptions) {
    super(options, 'RootMeanSquaredError');
  }

  override result(): number {
    return Math.sqrt(super.result());
  }

  /** @internal */
  protected score(yTrue: Value, yPred: Value): Value {
    return functions.meanSquaredError(yTrue, yPred);
  }
}
