// What `compile` is given, and the loss and the metrics of a batch that follow from it.

import type { Value } from '../../graph/dispatch/bind.js';
import { withObserver } from '../../graph/dispatch/context.js';
import * as ops from '../../lib/ops.js';
import { inDType, widened } from '../../lib/scalars.js';
import { addAll } from '../../lib/sums.js';
import { describe, refuse } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import * as algorithms from '../../training/optimizers/algorithms.js';
import { Optimizer } from '../../training/optimizers/optimizer.js';
import { checkAmount } from '../../training/optimizers/options.js';
import { type Classes, entryNamed, snakeCase, without } from '../base/config.js';
import { rankOf } from '../base/shapes.js';
import { flatten } from '../base/symbolic.js';
import { type Batch, perOutput } from './data.js';
import type { SampleFunction } from './loss-functions.js';
import type { Loss } from './losses.js';
import * as losses from './losses.js';
import * as metrics from './metrics/index.js';
import type { Metric } from './metrics/metric.js';

/** A loss, its name, or a function that gives the loss of each sample. */
export type LossLike = Loss | string | SampleFunction;
/** A metric, its name, or a function that gives a number for each sample. */
export type MetricLike = Metric | string | SampleFunction;
/** One for all the outputs, a list in their order, or an object by their names. */
export type PerOutput<T> = T | readonly (T | null)[] | Readonly<Record<string, T | null>>;

/** Options of {@link Model.compile}. */
export interface CompileOptions {
  /** An optimizer or its name: `'rmsprop'` by default. */
  optimizer?: Optimizer | string;
  /** It may be left out if the layers add losses of their own. */
  loss?: PerOutput<LossLike> | null;
  /** What each output's loss is multiplied by. */
  lossWeights?: PerOutput<number> | null;
  /** `'accuracy'` stands for the kind that suits the targets. */
  metrics?: PerOutput<MetricLike | readonly MetricLike[]> | null;
  /** As `metrics`, but with the samples' weights. */
  weightedMetrics?: CompileOptions['metrics'];
  /** Runs each step op by op, which is slower, and lets a layer read its values. */
  runEagerly?: boolean;
}

/** The figures of training or evaluating, by Keras's names for them. */
export type Logs = Record<string, number>;

const SHORT_NAMES: Readonly<Record<string, string>> = {
  mse: 'MeanSquaredError',
  mae: 'MeanAbsoluteError',
  mape: 'MeanAbsolutePercentageError',
  msle: 'MeanSquaredLogarithmicError',
  kld: 'KLDivergence',
  bce: 'BinaryCrossentropy',
  kullbackLeiblerDivergence: 'KLDivergence',
  cosineProximity: 'CosineSimilarity',
};

export const lossClasses = (): Classes<Loss> => without(losses, 'Loss');
export const metricClasses = (): Classes<Metric> => without(metrics, 'Metric', 'Mean', 'MeanMetricWrapper');
export const optimizerClasses = (): Classes<Optimizer> => algorithms;

const classNamed = <T>(classes: Classes<T>, name: string): (new (options?: object) => T) | undefined =>
  entryNamed(classes, entryNamed(SHORT_NAMES, name) ?? name) as never;

function rejectName(kind: string, given: unknown, classes: Classes<unknown>): never {
  const names = Object.keys(classes).map((name) => (kind === 'optimizer' ? name.toLowerCase() : snakeCase(name)));
  return refuse(
    'INVALID_ARGUMENT',
    'compile',
    `there is no ${kind} ${describe(given)}; the names are ${names.join(', ')}`,
  );
}

class FunctionLoss extends losses.Loss {
  constructor(private readonly fn: SampleFunction) {
    super();
  }

  call(yTrue: Value, yPred: Value): Value {
    return this.fn(inDType(yTrue, yPred.dtype) as Tensor, yPred as Tensor);
  }
}

function lossOf(given: unknown): Loss {
  if (given instanceof losses.Loss) return given;
  if (typeof given === 'function') return new FunctionLoss(given as SampleFunction);
  const Class = typeof given === 'string' ? classNamed(lossClasses(), given) : undefined;
  return Class ? new Class() : rejectName('loss', given, lossClasses());
}

/** The kind of accuracy that suits some targets. */
function accuracyFor(yTrue: Value, yPred: Value): string {
  if (yPred.shape?.at(-1) === 1) return 'BinaryAccuracy';
  return rankOf(yTrue) < rankOf(yPred) || yTrue.shape?.at(-1) === 1
    ? 'SparseCategoricalAccuracy'
    : 'CategoricalAccuracy';
}

/** Checks a metric now, and makes it once the targets are known. */
function metricMaker(given: unknown): (yTrue: Value, yPred: Value) => Metric {
  if (given instanceof metrics.Metric) return () => given;
  if (typeof given === 'function') return () => new metrics.MeanMetricWrapper(given as SampleFunction);
  if (typeof given !== 'string') return rejectName('metric', given, metricClasses());
  if (/^acc(uracy)?$/i.test(given))
    return (...pair) =>
      new (classNamed(metricClasses(), accuracyFor(...pair)) as new (options: object) => Metric)({ name: given });
  const [Class, LossClass] = [classNamed(metricClasses(), given), classNamed(lossClasses(), given)];
  if (Class) return () => new Class({ name: given });
  const loss = LossClass ? new LossClass() : rejectName('metric', given, metricClasses());
  return () => new metrics.MeanMetricWrapper(loss.call.bind(loss) as SampleFunction, { name: given });
}

interface Head {
  readonly loss: Loss | undefined;
  readonly weight: number;
  readonly tracker: Metric | undefined;
  readonly metrics: readonly { readonly metric: Metric; readonly isWeighted: boolean }[];
}

const listOf = (given: unknown): unknown[] => [given].flat(2).filter((item) => item !== undefined && item !== null);

/** A model's objective. */
export class Compiled {
  readonly optimizer: Optimizer;
  /** Whether a file made the objects in its options, which are then its own. */
  isFromFile = false;
  /** Everything that is logged, by its key. */
  readonly #logged = new Map<string, Metric>([['loss', new metrics.Mean({ name: 'loss' })]]);
  #heads: readonly Head[] | undefined;

  constructor(readonly options: CompileOptions) {
    const { optimizer = 'rmsprop', loss, metrics: plain, weightedMetrics } = options;
    const Class = typeof optimizer === 'string' ? classNamed(optimizerClasses(), optimizer) : undefined;
    try {
      flatten(loss).filter(Boolean).forEach(lossOf);
      flatten([plain, weightedMetrics]).filter(Boolean).forEach(metricMaker);
      this.optimizer =
        optimizer instanceof Optimizer
          ? optimizer
          : Class
            ? new Class()
            : rejectName('optimizer', optimizer, optimizerClasses());
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  get hasLoss(): boolean {
    return flatten(this.options.loss).some(Boolean);
  }

  /** The loss of a batch, with `penalties` added. It also updates the metrics. */
  score(names: readonly string[], batch: Batch, predictions: readonly Value[], penalties: readonly Value[]): Value {
    const size = (flatten(batch.x)[0] as Value).shape?.[0] ?? 1;
    const track = (tracker: Metric | undefined, value: Value): void =>
      withObserver(undefined, () => tracker?.updateState(value as Tensor, size));
    this.#heads ??= this.#headsFor(names, batch, predictions);
    const terms = this.#heads.flatMap(({ loss, weight, tracker, metrics: own }, i) => {
      const [y, p, sampleWeight] = [batch.y[i], predictions[i] as Tensor, batch.weights[i]];
      if (!loss && own.length === 0) return [];
      if (!y) refuse('INVALID_ARGUMENT', 'targets', `there are none for the output ${describe(names[i])}`);
      for (const { metric, isWeighted } of own)
        withObserver(undefined, () => metric.updateState(y, p, isWeighted ? sampleWeight : undefined));
      if (!loss) return [];
      const value = loss.apply(y, p, { sampleWeight });
      track(tracker, value);
      return [weight === 1 ? value : ops.multiply(value, weight)];
    });
    const scalars = [...terms, ...penalties].map((term) => (rankOf(term) === 0 ? term : ops.reduceSum(term)));
    if (scalars.length === 0) refuse('INVALID_ARGUMENT', 'compile', 'the model has no loss; give it one');
    const total = addAll(scalars.map((term) => inDType(widened(term), widened(scalars[0]).dtype)));
    track(this.#logged.get('loss'), total);
    return total;
  }

  logs(): Logs {
    const entries = Array.from(this.#logged, ([key, metric]) => [key, tidy(() => Number(metric.result()))] as const);
    return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
  }

  reset(): void {
    for (const metric of this.#logged.values()) metric.resetState();
  }

  /** Frees what it made itself, and leaves what the user gave. */
  dispose(stillUsed?: Optimizer): void {
    const given = this.isFromFile ? [stillUsed] : [stillUsed, ...flatten(this.options)];
    for (const owned of [
      ...this.#logged.values(),
      this.optimizer,
      ...flatten(this.options).filter((item) => item instanceof metrics.Metric),
    ])
      if (!given.includes(owned)) owned?.dispose();
  }

  #headsFor(names: readonly string[], { y }: Batch, predictions: readonly Value[]): Head[] {
    const [loss, weights, plain, weighted] = (['loss', 'lossWeights', 'metrics', 'weightedMetrics'] as const).map(
      (role) => perOutput('compile', role, this.options[role], names).map(listOf),
    );
    const log = (output: string, metric: Metric, isWeighted = false): Metric => {
      const prefix = names.length > 1 ? `${output}_` : '';
      let key = prefix + metric.name;
      if (this.#logged.has(key) && isWeighted) key = `${prefix}weighted_${metric.name}`;
      for (let count = 1; this.#logged.has(key); count++) key = `${prefix}${metric.name}_${count}`;
      this.#logged.set(key, metric);
      return metric;
    };
    return names.map((name, i) => {
      const made = (given: unknown[], isWeighted: boolean) =>
        y[i]
          ? given.map((item) => ({
              metric: log(name, metricMaker(item)(y[i] as Value, predictions[i]), isWeighted),
              isWeighted,
            }))
          : [];
      return {
        loss: loss[i].map(lossOf)[0],
        weight: checkAmount('compile', 'lossWeights', weights[i][0], 1),
        tracker: names.length > 1 && loss[i].length > 0 ? log(name, new metrics.Mean({ name: 'loss' })) : undefined,
        metrics: [...made(plain[i], false), ...made(weighted[i], true)],
      };
    });
  }
}
