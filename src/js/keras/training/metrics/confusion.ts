// Metrics of how many predictions of each kind there are, on each side of some thresholds.

import type { Value } from '../../../graph/dispatch/bind.js';
import type { TensorLike } from '../../../graph/operand-types.js';
import type { Variable } from '../../../graph/variable.js';
import * as ops from '../../../lib/ops.js';
import { countUpTo, inDType } from '../../../lib/scalars.js';
import { tidy } from '../../../runtime/scope.js';
import type { ConfigOf, Fields } from '../../base/fields.js';
import * as field from '../../base/fields.js';
import { EPSILON } from '../../base/math.js';
import { axesBelow, sizeOf } from '../../base/shapes.js';
import { paired } from '../loss-functions.js';
import { weigh } from '../weighting.js';
import { Metric, type MetricOptions, numbersIn, ratio } from './metric.js';

/** The weights of the true and false positives and negatives, at one threshold. */
interface Counts {
  readonly truePositives: number;
  readonly falsePositives: number;
  readonly trueNegatives: number;
  readonly falseNegatives: number;
}

const precisionOf = (counts: Counts): number =>
  ratio(counts.truePositives, counts.truePositives + counts.falsePositives);
const recallOf = (counts: Counts): number => ratio(counts.truePositives, counts.truePositives + counts.falseNegatives);

abstract class Confusion<F extends Fields> extends Metric<F> {
  #above: Variable | undefined;

  updateState(yTrue: TensorLike, yPred: TensorLike, sampleWeight?: TensorLike): void {
    const { thresholds } = this;
    // For the positives and the negatives: the weight above each threshold, and then the whole.
    this.#above ??= this.addVariable({ shape: [2, thresholds.length + 1] });
    tidy(() => {
      const [targets, scores] = paired(yTrue as Value, yPred as Value);
      const weights = weigh(scores, yPred as Value, sampleWeight as Value | undefined).weights ?? ops.onesLike(scores);
      const [y, p, w] = this.select([targets, scores, weights]).map((x) => ops.reshape(x, [-1]));
      const isPositive = ops.notEqual(y, 0);
      const byKind = ops.stack([ops.where(isPositive, w, 0), ops.where(isPositive, 0, w)]);
      const isAbove = ops.pad(inDType(ops.greater(ops.expandDims(p, 1), thresholds), w.dtype), 1, [
        [0, 0],
        [0, 1],
      ]);
      this.#above?.assignAdd(inDType(ops.matmul(byKind, isAbove), 'float64'));
    });
  }

  /** @internal */
  protected abstract get thresholds(): number[];

  /** The targets, scores and weights that count. @internal */
  protected select(columns: Value[]): Value[] {
    return columns;
  }

  /** @internal */
  protected counts(): Counts[] {
    const { length } = this.thresholds;
    const sums = this.#above ? numbersIn(this.#above) : new Array<number>(2 * length + 2).fill(0);
    return axesBelow(length).map((i) => {
      const [truePositives, falsePositives] = [sums[i], sums[length + 1 + i]];
      return {
        truePositives,
        falsePositives,
        falseNegatives: sums[length] - truePositives,
        trueNegatives: sums[2 * length + 1] - falsePositives,
      };
    });
  }
}

const DECISION = {
  /** What a probability must be above to count as positive: 0.5 by default. */
  thresholds: field.optional(field.number()),
};

const RANKED = {
  ...DECISION,
  /** Only a sample's so many likeliest classes count as positive. */
  topK: field.optional(field.count()),
  /** The one class that counts. */
  classId: field.optional(field.count(undefined, 0)),
};

abstract class AtThreshold<F extends typeof DECISION> extends Confusion<F> {
  /** @internal */
  protected get thresholds(): number[] {
    const { thresholds, topK } = this.config as Partial<ConfigOf<typeof RANKED>>;
    return [thresholds ?? (topK ? -1e9 : 0.5)];
  }

  /** @internal */
  protected override select([targets, scores, weights]: Value[]): Value[] {
    const { topK, classId = null } = this.config as Partial<ConfigOf<typeof RANKED>>;
    const isTop = (): Value =>
      ops.reduceAny(
        ops.equal(ops.expandDims(ops.topK(scores, topK as number)[1], -1), countUpTo(sizeOf(scores, -1))),
        -2,
      );
    const columns = [targets, topK ? ops.where(isTop(), scores, -Infinity) : scores, weights];
    return classId === null ? columns : columns.map((x) => ops.gather(x, classId, -1));
  }
}

/** The share of the positive predictions that are right. */
export class Precision extends AtThreshold<typeof RANKED> {
  constructor(options?: MetricOptions<typeof RANKED>) {
    super(options, 'Precision', RANKED);
  }

  result(): number {
    return precisionOf(this.counts()[0]);
  }
}

/** The share of the positive targets that are found. */
export class Recall extends AtThreshold<typeof RANKED> {
  constructor(options?: MetricOptions<typeof RANKED>) {
    super(options, 'Recall', RANKED);
  }

  result(): number {
    return recallOf(this.counts()[0]);
  }
}

/** How many positive targets are found. */
export class TruePositives extends AtThreshold<typeof DECISION> {
  constructor(options?: MetricOptions<typeof DECISION>) {
    super(options, 'TruePositives', DECISION);
  }

  result(): number {
    return this.counts()[0].truePositives;
  }
}

/** How many negative targets are taken for positive. */
export class FalsePositives extends AtThreshold<typeof DECISION> {
  constructor(options?: MetricOptions<typeof DECISION>) {
    super(options, 'FalsePositives', DECISION);
  }

  result(): number {
    return this.counts()[0].falsePositives;
  }
}

/** How many negative targets are taken for negative. */
export class TrueNegatives extends AtThreshold<typeof DECISION> {
  constructor(options?: MetricOptions<typeof DECISION>) {
    super(options, 'TrueNegatives', DECISION);
  }

  result(): number {
    return this.counts()[0].trueNegatives;
  }
}

/** How many positive targets are missed. */
export class FalseNegatives extends AtThreshold<typeof DECISION> {
  constructor(options?: MetricOptions<typeof DECISION>) {
    super(options, 'FalseNegatives', DECISION);
  }

  result(): number {
    return this.counts()[0].falseNegatives;
  }
}

const MOST_THRESHOLDS = 100_000;

const AREA = {
  /** How many thresholds, evenly spread, the curve is drawn through: 200 by default. */
  numThresholds: field.checked<number>(
    `a whole number from 2 to ${MOST_THRESHOLDS}`,
    (value) => Number.isInteger(value) && (value as number) >= 2 && (value as number) <= MOST_THRESHOLDS,
    200,
  ),
  /** The receiver's operating characteristic by default, or precision over recall. */
  curve: field.choice('ROC', 'PR'),
  summationMethod: field.choice('interpolation'),
  /** Whether the predictions are logits, and not probabilities. */
  fromLogits: field.flag(),
};

/** Between two thresholds the counts are linear, and so precision is not: Davis and Goadrich (2006). */
function areaUnderPrecision(low: Counts, high: Counts): number {
  const [more, fewer] = [low, high].map(({ truePositives, falsePositives }) => truePositives + falsePositives);
  const gained = low.truePositives - high.truePositives;
  const slope = ratio(gained, more - fewer);
  const growth = more > 0 && fewer > 0 ? Math.log(more / fewer) : 0;
  return ratio(
    slope * (gained + (high.truePositives - slope * fewer) * growth),
    high.truePositives + high.falseNegatives,
  );
}

function areaUnderRecall(low: Counts, high: Counts): number {
  const width = ratio(low.falsePositives - high.falsePositives, low.falsePositives + low.trueNegatives);
  return (width * (recallOf(low) + recallOf(high))) / 2;
}

/** The area under the curve of a binary classifier. */
export class AUC extends Confusion<typeof AREA> {
  constructor(options?: MetricOptions<typeof AREA>) {
    super(options, 'AUC', AREA);
  }

  result(): number {
    const [counts, areaOf] = [this.counts(), this.config.curve === 'PR' ? areaUnderPrecision : areaUnderRecall];
    return counts.slice(1).reduce((area, high, i) => area + areaOf(counts[i], high), 0);
  }

  /** @internal */
  protected get thresholds(): number[] {
    const last = this.config.numThresholds - 1;
    return axesBelow(last + 1).map((i) => (i === 0 ? -EPSILON : i === last ? 1 + EPSILON : i / last));
  }

  /** @internal */
  protected override select([targets, scores, weights]: Value[]): Value[] {
    return [targets, this.config.fromLogits ? ops.sigmoid(scores) : ops.maximum(ops.minimum(scores, 1), 0), weights];
  }
}
