// The loop over epochs and batches.

import { isRecord } from '../../formats/tensors.js';
import { refuse } from '../../runtime/errors.js';
import { dispose, keep, tidy } from '../../runtime/scope.js';
import { Tensor } from '../../runtime/tensor.js';
import { readConfig } from '../base/config.js';
import type { ConfigOf } from '../base/fields.js';
import type { SeedStream } from '../base/seeds.js';
import { flatten } from '../base/symbolic.js';
import { CallbackList, type TrainedModel } from './callback.js';
import type { Compiled, Logs } from './compile.js';
import {
  adoptBatch,
  type Batch,
  type Batches,
  batchesIn,
  batchOf,
  type ClassWeights,
  type Ends,
  isBatches,
  partsOf,
  sampleCount,
  shuffled,
  sliceOf,
} from './data.js';
import { FIT, type History } from './fit-options.js';
import { Progress } from './progress.js';
import type { Step } from './steps.js';

/** What `fit` needs of its model. */
export interface Trainer {
  readonly model: TrainedModel & Ends;
  readonly compiled: Compiled;
  readonly train: Step<void>;
  readonly test: Step<void>;
  readonly seeds: SeedStream;
}

/** Batches for one pass over some data, and how many there are if that is known. */
interface Source {
  pass(): Iterator<Batch> | AsyncIterator<Batch>;
  readonly length?: number;
}

/** A page gets to paint, and a timer to fire, about this often. */
const BUSY_MILLISECONDS = 30;

/** A message, unlike a timer, is not slowed down in a tab that is hidden. */
function nextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(undefined);
  });
}

function sourceOfSamples(all: Batch, batchSize: number, seeds?: SeedStream): Source {
  const count = sampleCount(all);
  return {
    pass: () => batchesIn(all, batchSize, seeds && shuffled(count, seeds)),
    length: Math.ceil(count / batchSize),
  };
}

function sourceOfBatches(batches: Batches, model: Ends, classWeight?: ClassWeights): Source {
  async function* pass(): AsyncGenerator<Batch> {
    let serial = Tensor.made;
    for await (const given of typeof batches === 'function' ? batches() : batches) {
      yield adoptBatch('fit', model, given, serial, classWeight);
      serial = Tensor.made;
    }
  }
  return { pass, length: Array.isArray(batches) ? batches.length : undefined };
}

class Run {
  /** The tensors that it made of the samples. */
  readonly #held: Batch[] = [];
  readonly #progress: Progress;
  #lastPause = performance.now();
  /** The pass that an epoch of `stepsPerEpoch` left off in. */
  #unfinished: ReturnType<Source['pass']> | undefined;

  constructor(
    private readonly trainer: Trainer,
    private readonly config: ConfigOf<typeof FIT>,
  ) {
    this.#progress = new Progress(config.verbose, config.epochs);
  }

  async all(x: unknown, y: unknown): Promise<History> {
    const { model, compiled } = this.trainer;
    const { epochs, initialEpoch, validationFreq, signal } = this.config;
    const result: History = { history: {}, epoch: [] };
    try {
      signal?.throwIfAborted();
      const [training, validation] = this.#sources(x, y);
      const callbacks = new CallbackList(this.config.callbacks, model);
      [model.stopTraining, model.validates] = [false, validation !== undefined];
      let logs: Logs = {};
      await callbacks.call('onTrainBegin', logs);
      for (let epoch = initialEpoch; epoch < epochs && !model.stopTraining; epoch++) {
        await callbacks.call('onEpochBegin', epoch, {});
        this.#progress.begin(epoch);
        const steps = await this.#trainEpoch(training, callbacks);
        logs = compiled.logs();
        if (validation && (epoch + 1) % validationFreq === 0)
          Object.assign(logs, await this.#validate(validation, callbacks));
        this.#progress.end(steps, logs);
        await callbacks.call('onEpochEnd', epoch, logs);
        result.epoch.push(epoch);
        for (const [key, value] of Object.entries(logs))
          if (!result.history[key]?.push(value)) result.history[key] = [value];
      }
      compiled.optimizer.finalizeVariableValues();
      await callbacks.call('onTrainEnd', logs);
      return result;
    } finally {
      this.#progress.clear();
      dispose(this.#held);
      await this.#unfinished?.return?.();
    }
  }

  #hold(batch: Batch): Batch {
    this.#held.push(keep(batch));
    return batch;
  }

  #sources(x: unknown, y: unknown): [Source, Source | undefined] {
    const { model, seeds } = this.trainer;
    const { batchSize, shuffle, sampleWeight, classWeight, validationSplit, validationData, validationBatchSize } =
      this.config;
    const samples = (parts: readonly unknown[], weights?: ClassWeights): Batch =>
      this.#hold(tidy(() => batchOf('fit', model, parts, weights)));
    const checking = (all: Batch): Source => sourceOfSamples(all, validationBatchSize ?? batchSize);
    const given = (): Source | undefined => {
      if (validationData === undefined) return undefined;
      if (isRecord(validationData) && 'x' in validationData) return checking(samples(partsOf('fit', validationData)));
      // A pair of lists looks like a list of batches, but its first item has only the inputs.
      const isPair =
        Array.isArray(validationData) &&
        !(validationData.every((item) => isBatches([item])) && flatten(validationData[0]).length > this.#inputCount);
      return isPair ? checking(samples(validationData)) : sourceOfBatches(validationData as Batches, model);
    };
    if (y === undefined && isBatches(x)) {
      if (validationSplit > 0 || sampleWeight !== undefined)
        refuse('INVALID_ARGUMENT', 'fit', 'validationSplit and sampleWeight need samples, and not batches');
      return [sourceOfBatches(x as Batches, model, classWeight), given()];
    }
    const all = samples([x, y, sampleWeight], classWeight);
    const count = sampleCount(all);
    const learning = (part: Batch): Source => sourceOfSamples(part, batchSize, shuffle ? seeds : undefined);
    if (validationSplit === 0 || validationData !== undefined) return [learning(all), given()];
    const split = Math.floor(count * (1 - validationSplit));
    if (split === 0 || split === count)
      refuse(
        'INVALID_ARGUMENT',
        'fit',
        `a validationSplit of ${validationSplit} leaves one side of ${count} samples empty`,
      );
    // The weights of the classes are for training only.
    const rest = sliceOf(classWeight ? { ...all, weights: [] } : all, split, count);
    return [learning(this.#hold(sliceOf(all, 0, split))), checking(this.#hold(rest))];
  }

  get #inputCount(): number {
    return this.trainer.model.isConnected ? this.trainer.model.inputs.length : 1;
  }

  async #pause(): Promise<boolean> {
    const isDue = performance.now() - this.#lastPause >= BUSY_MILLISECONDS;
    if (isDue) {
      await nextTask();
      this.#lastPause = performance.now();
    }
    this.config.signal?.throwIfAborted();
    return isDue;
  }

  #step(step: Step<void>, batch: Batch): void {
    try {
      step.run(batch, this.trainer.compiled.options.runEagerly);
    } finally {
      dispose(batch);
    }
  }

  /** The next batch of an epoch. With `stepsPerEpoch`, a pass that ends is followed by another. */
  async #next(source: Source, isFirst: boolean): Promise<Batch | undefined> {
    const { value } = (await this.#unfinished?.next()) ?? {};
    if (value || (!isFirst && this.config.stepsPerEpoch === null)) return value;
    this.#unfinished = source.pass();
    const remedy = 'a generator can be read only once, so pass the function that makes it';
    return (
      (await this.#unfinished.next()).value ??
      refuse('INVALID_ARGUMENT', 'fit', `there are no batches to train on; ${remedy}`)
    );
  }

  async #trainEpoch(source: Source, callbacks: CallbackList): Promise<number> {
    const { model, compiled, train } = this.trainer;
    const { stepsPerEpoch } = this.config;
    const isWatched = callbacks.has('onTrainBatchBegin', 'onTrainBatchEnd', 'onBatchBegin', 'onBatchEnd');
    compiled.reset();
    let done = 0;
    while (done !== stepsPerEpoch && !model.stopTraining) {
      const batch = await this.#next(source, done === 0);
      if (!batch) break;
      if (isWatched)
        for (const hook of ['onTrainBatchBegin', 'onBatchBegin'] as const) await callbacks.call(hook, done, {});
      if (done === 0 || isWatched) train.prepare(model);
      this.#step(train, batch);
      if (isWatched)
        for (const hook of ['onTrainBatchEnd', 'onBatchEnd'] as const)
          if (callbacks.has(hook)) await callbacks.call(hook, done, compiled.logs());
      done++;
      if (await this.#pause()) this.#progress.update(done, stepsPerEpoch ?? source.length, () => compiled.logs());
    }
    return done;
  }

  async #validate(source: Source, callbacks: CallbackList): Promise<Logs> {
    const { model, compiled, test } = this.trainer;
    await callbacks.call('onTestBegin', {});
    compiled.reset();
    test.prepare(model);
    let done = 0;
    for await (const batch of source.pass() as AsyncGenerator<Batch>) {
      this.#step(test, batch);
      await this.#pause();
      if (++done === this.config.validationSteps) break;
    }
    if (done === 0)
      refuse(
        'INVALID_ARGUMENT',
        'fit',
        'there are no batches to validate on; for a generator, pass the function that makes it',
      );
    const logs = compiled.logs();
    await callbacks.call('onTestEnd', logs);
    return Object.fromEntries(Object.entries(logs).map(([key, value]) => [`val_${key}`, value]));
  }
}

export const runTraining = (trainer: Trainer, x: unknown, y: unknown, options: unknown): Promise<History> =>
  new Run(trainer, readConfig('fit', FIT, options)).all(x, y);
