import { checkSourceOptions, type SourceOptions } from '../formats/sources/options.js';
import type { ModelSource } from '../formats/sources/source.js';
import { isRecord } from '../formats/tensors.js';
import type { Value } from '../graph/dispatch/bind.js';
import { checkOptions } from '../runtime/arguments.js';
import { refuse, rethrow } from '../runtime/errors.js';
import { dispose, tidy } from '../runtime/scope.js';
import type { Tensor } from '../runtime/tensor.js';
import { leavesOf, mapLeaves, withLeaves } from '../training/nesting.js';
import type { Optimizer } from '../training/optimizers/optimizer.js';
import { readConfig } from './base/config.js';
import type { OptionsOf } from './base/fields.js';
import * as field from './base/fields.js';
import { Input } from './base/input.js';
import type { LayerOptions } from './base/layer-options.js';
import { type KerasTensors, Network } from './base/network.js';
import { SeedStream } from './base/seeds.js';
import { flatten, type KerasTensor } from './base/symbolic.js';
import { takeWeights, withKerasFiles } from './saving/open.js';
import { deliver, writeKeras, writeWeights } from './saving/write.js';
import { Compiled, type CompileOptions, type Logs } from './training/compile.js';
import {
  adoptBatches,
  type Batch,
  type Batches,
  batchesIn,
  batchOf,
  type GivenBatch,
  isBatches,
  joined,
  type Samples,
  sampleCount,
} from './training/data.js';
import { runTraining, type Trainer } from './training/fit.js';
import { BATCHING, FIT, type FitOptions, type History } from './training/fit-options.js';
import { predictingStep, type Step, testingStep, trainingStep } from './training/steps.js';
import { summarize } from './training/summary.js';

/** Options of {@link Model.evaluate}. */
export type EvaluateOptions = OptionsOf<typeof BATCHING>;

const SAVE = {
  /** With `false`, the file has no optimizer, loss or metrics. */
  includeOptimizer: field.flag(true),
};

/**
 * Layers that train and are saved together. Make one from the ends of a functional graph, or extend it with `call`.
 *
 * @example
 * ```js
 * const input = tf.keras.Input({ shape: [4] });
 * const model = new tf.keras.Model(input, new tf.keras.layers.Dense(3).apply(input));
 * ```
 */
export class Model extends Network {
  /** A callback sets it to end `fit` after the current batch. */
  stopTraining = false;
  /** @internal */
  validates = false;
  /** Shuffling draws from it. @internal */
  override seeds = new SeedStream(null);
  /** Why the `compile` that its file asked for could not be done. @internal */
  compileFailure: unknown;
  #trainer: Trainer | undefined;
  #predicting: Step<unknown> | undefined;
  #outputNames: readonly string[] | undefined;
  #isFitting = false;

  /**
   * @param inputs - From `keras.Input`: one, a list, or an object of them.
   * @param outputs - What layers have made of those.
   */
  constructor(inputs: KerasTensors, outputs: KerasTensors, options?: LayerOptions);
  /** For a class that extends it. */
  constructor(options?: LayerOptions);
  constructor(...args: unknown[]) {
    const named = isRecord(args[0]) && 'inputs' in args[0] && args.length === 1 ? args[0] : undefined;
    const isFunctional = named !== undefined || args.length > 1;
    const {
      inputs = args[0],
      outputs = args[1],
      ...options
    } = (named ?? args[isFunctional ? 2 : 0] ?? {}) as Record<string, unknown>;
    super(options, isFunctional ? 'Functional' : undefined);
    if (isFunctional) this.connect(inputs as KerasTensors, outputs as KerasTensors);
  }

  /** The optimizer that it was compiled with. */
  get optimizer(): Optimizer {
    return this.#compiled('optimizer').compiled.optimizer;
  }

  /**
   * Says what training lowers, how, and what it reports.
   *
   * @example
   * ```js
   * model.compile({ optimizer: 'adam', loss: 'sparse_categorical_crossentropy', metrics: ['accuracy'] });
   * ```
   */
  compile(options: CompileOptions = {}): void {
    const known = ['optimizer', 'loss', 'lossWeights', 'metrics', 'weightedMetrics', 'runEagerly'] as const;
    if (this.#isFitting) refuse('INVALID_ARGUMENT', 'compile', 'the model is being trained; await fit first');
    const compiled = new Compiled(checkOptions('compile', options, known));
    this.#uncompile(compiled.optimizer);
    this.compileFailure = undefined;
    this.#trainer = {
      model: this,
      compiled,
      seeds: this.seeds,
      train: trainingStep(this, compiled),
      test: testingStep(this, compiled),
    };
  }

  /**
   * Trains for some epochs. It frees all that it makes, and gives way to the event loop as it goes.
   *
   * @param x - The inputs; or batches, as an iterable, an async iterable or a function that gives one.
   * @param y - The targets, which batches hold themselves.
   */
  fit(x: Samples, y: Samples | undefined, options?: FitOptions): Promise<History>;
  fit(batches: Batches | Samples, options?: FitOptions): Promise<History>;
  async fit(x: unknown, ...rest: unknown[]): Promise<History> {
    const trainer = this.#compiled('fit');
    if (this.#isFitting) refuse('INVALID_ARGUMENT', 'fit', 'the model is being trained already; await that first');
    this.#isFitting = true;
    try {
      return await runTraining(trainer, x, ...this.#targetsAndOptions(x, rest));
    } finally {
      this.#isFitting = false;
      // Its weights have settled, so `predict` may build them in again.
      this.#forgetPredicting();
    }
  }

  /** Takes one step of training, and gives the loss and the metrics of that batch. */
  trainOnBatch(x: Samples, y?: Samples, options?: Pick<FitOptions, 'sampleWeight' | 'classWeight'>): Logs {
    const { sampleWeight, classWeight } = checkOptions('trainOnBatch', options, ['sampleWeight', 'classWeight']);
    const { compiled, train } = this.#compiled('trainOnBatch');
    return tidy(() => {
      const batch = batchOf('trainOnBatch', this, [x, y, sampleWeight], classWeight);
      compiled.reset();
      train.prepare(this).run(batch, compiled.options.runEagerly);
      return compiled.logs();
    });
  }

  /** The loss and the metrics on some samples, or on an iterable of batches, by their names. */
  evaluate(x: Samples | Batches<Iterable<GivenBatch>>, y?: Samples | EvaluateOptions, options?: EvaluateOptions): Logs;
  evaluate(x: unknown, ...rest: unknown[]): Logs {
    const [y, options] = this.#targetsAndOptions(x, rest);
    const { batchSize, sampleWeight } = readConfig('evaluate', BATCHING, options);
    const { compiled, test } = this.#compiled('evaluate');
    compiled.reset();
    this.#eachBatch('evaluate', [x, y, sampleWeight], batchSize, test, compiled.options.runEagerly);
    return compiled.logs();
  }

  /** The outputs for some samples, with dropout off: a tensor, or several nested as the model's outputs are. */
  predict<Output = Tensor>(x: Samples, options?: Pick<EvaluateOptions, 'batchSize'>): Output {
    const { batchSize } = readConfig('predict', { batchSize: BATCHING.batchSize }, options);
    this.#predicting ??= predictingStep(this);
    return tidy(() => {
      const parts = this.#eachBatch(
        'predict',
        [x],
        batchSize,
        this.#predicting as Step<unknown>,
        this.#trainer?.compiled.options.runEagerly,
      );
      const columns = parts.map((part) => leavesOf('predict', part) as Value[]);
      return parts.length === 1
        ? parts[0]
        : withLeaves(
            'predict',
            parts[0],
            columns[0].map((_, i) => joined(columns.map((row) => row[i]))),
          );
    }) as Output;
  }

  /** Prints a table of its layers, or hands each line to `printFn`. It also gives the text. */
  summary(options?: { printFn?: (line: string) => void }): string {
    const [{ printFn = console.log }, text] = [checkOptions('summary', options, ['printFn']), summarize(this)];
    for (const line of text.split('\n')) printFn(line);
    return text;
  }

  /**
   * The bytes of a `.keras` file, which Python's Keras 3 opens too. It has the optimizer's state, so training can go on.
   *
   * @param path - In Node, where to write them. The file is replaced whole or not at all.
   */
  async save(path?: string | URL, options?: OptionsOf<typeof SAVE>): Promise<Uint8Array<ArrayBuffer>> {
    const { includeOptimizer } = readConfig('save', SAVE, options);
    return deliver('save', path, '.keras', () =>
      writeKeras(this, includeOptimizer ? this.#trainer?.compiled : undefined),
    );
  }

  /** As {@link Model.save}, but a `.weights.h5` file, which holds only the weights. */
  async saveWeights(path?: string | URL): Promise<Uint8Array<ArrayBuffer>> {
    return deliver('saveWeights', path, '.weights.h5', () => writeWeights(this));
  }

  /** Takes the weights of a `.weights.h5`, `.keras` or `.h5` file or a layers model with the same layers: all, or none. */
  async loadWeights(source: ModelSource, options?: SourceOptions): Promise<void> {
    await withKerasFiles('loadWeights', source, checkSourceOptions('loadWeights', options, []), async (files) => {
      if (!this.built)
        refuse(
          'INVALID_ARGUMENT',
          'loadWeights',
          'the model has no weights yet; start it with keras.Input, or call it once',
        );
      takeWeights(await files.assign(this), files.fail);
    });
  }

  /** Frees its weights and traces, and any optimizer and metrics that `compile` made from their names. */
  override dispose(): void {
    this.#uncompile();
    this.#forgetPredicting();
    super.dispose();
  }

  /** Compiles with objects that a file made, which it then frees itself. @internal */
  compileOwning(options: CompileOptions): void {
    this.compile(options);
    this.#compiled('compile').compiled.isFromFile = true;
  }

  /** @internal */
  tensorsOf(x: unknown): unknown {
    const tensors = this.asTensors(x);
    if (!this.built) this.outputNames(tensors);
    return tensors;
  }

  /** It builds the model if need be. @internal */
  outputNames(x: unknown): readonly string[] {
    if (this.isSequential && this.built) return [this.layers.at(-1)?.name ?? ''];
    if (this.isConnected) {
      const { outputs } = this.ends;
      const names = isRecord(outputs)
        ? Object.keys(outputs).sort()
        : this.outputs.map(({ source }) => source.layer.name);
      // Of several outputs of one layer, Keras logs the last under that name.
      return names.map((name, i) => (names.lastIndexOf(name) === i ? name : `${name}_${i}`));
    }
    const standIn = (leaf: unknown): KerasTensor =>
      Input({ shape: (leaf as Tensor).shape.slice(1), dtype: (leaf as Tensor).dtype });
    this.#outputNames ??= ((outputs: unknown) =>
      isRecord(outputs) ? Object.keys(outputs).sort() : flatten(outputs).map((_, i) => `output_${i}`))(
      this.apply(mapLeaves('keras', x, standIn)),
    );
    return this.isSequential ? this.outputNames(x) : this.#outputNames;
  }

  /** After batches, the options may come in the place of the targets. */
  #targetsAndOptions(x: unknown, [second, third]: unknown[]): [unknown, unknown] {
    const isOptions =
      third === undefined && isRecord(second) && (isBatches(x) || Object.keys(second).every((name) => name in FIT));
    return isOptions ? [undefined, second] : [second ?? undefined, third];
  }

  #eachBatch<Result>(
    caller: string,
    parts: unknown[],
    batchSize: number,
    step: Step<Result>,
    isEager?: boolean,
  ): Result[] {
    const run = (batch: Batch): Result => {
      try {
        return step.prepare(this).run(batch, isEager);
      } finally {
        dispose(batch);
      }
    };
    if (caller === 'evaluate' && parts[1] === undefined && isBatches(parts[0])) {
      return Array.from(adoptBatches(caller, this, parts[0] as Batches<Iterable<GivenBatch>>), run);
    }
    return tidy(() => {
      const all = batchOf(caller, this, parts);
      return sampleCount(all) <= batchSize ? [run(all)] : Array.from(batchesIn(all, batchSize), run);
    });
  }

  #compiled(caller: string): Trainer {
    if (this.compileFailure) rethrow(this.compileFailure, { caller });
    return (
      this.#trainer ??
      refuse('INVALID_ARGUMENT', caller, 'the model has not been compiled; call compile({ optimizer, loss }) first')
    );
  }

  #uncompile(stillUsed?: Optimizer): void {
    this.#trainer?.train.dispose();
    this.#trainer?.test.dispose();
    this.#trainer?.compiled.dispose(stillUsed);
    this.#trainer = undefined;
  }

  #forgetPredicting(): void {
    this.#predicting?.dispose();
    this.#predicting = undefined;
  }
}
