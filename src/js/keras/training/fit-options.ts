import type { Field, OptionsOf } from '../base/fields.js';
import * as field from '../base/fields.js';
import type { Callback, Hooks } from './callback.js';
import type { Batches, ClassWeights, GivenBatch, Samples } from './data.js';

const anything =
  <T>(): Field<T, T | undefined> =>
  (value) =>
    value ?? undefined;

/** The options that say how samples are cut into batches and weighed. */
export const BATCHING = {
  /** 32 by default. */
  batchSize: field.count(32),
  /** A weight for each sample's loss, or for each of its steps. */
  sampleWeight: anything<Samples>(),
};

export const FIT = {
  ...BATCHING,
  /** The epoch to stop before: 1 by default. */
  epochs: field.count(1, 0),
  /** The epoch to start at, when training is resumed. */
  initialEpoch: field.count(0, 0),
  /** Takes the samples in a new order in each epoch: true by default. Batches from an iterable keep theirs. */
  shuffle: field.flag(true),
  /** The weight of each class, by its number. */
  classWeight: anything<ClassWeights>(),
  /** The share of the samples, from their end, that is kept for validation. */
  validationSplit: field.fraction(0),
  /** `[x, y]`, `[x, y, sampleWeight]`, or batches. */
  validationData: anything<GivenBatch | Batches>(),
  /** `batchSize` by default. */
  validationBatchSize: field.optional(field.count()),
  /** Validates after every so many epochs. */
  validationFreq: field.count(1),
  /** Ends an epoch after so many batches. The next goes on from there. */
  stepsPerEpoch: field.optional(field.count()),
  /** Validates on so many batches at most. */
  validationSteps: field.optional(field.count()),
  /** Objects with any of the {@link Hooks}. */
  callbacks: anything<Hooks | Callback | readonly (Hooks | Callback)[]>(),
  /** 0 is silent, 1 shows a bar, and 2 a line for each epoch. By default there is a bar in a terminal, and else nothing. */
  verbose: field.checked<'auto' | 0 | 1 | 2>(
    "0, 1, 2 or 'auto'",
    (value) => ['auto', 0, 1, 2].includes(value as never),
    'auto',
  ),
  /** Cancels it between two batches. It then rejects with the signal's reason, and the model keeps what it has learned. */
  signal: field.optional(
    field.checked<AbortSignal>(
      'an AbortSignal',
      (value) => typeof (value as AbortSignal)?.throwIfAborted === 'function',
    ),
  ),
};

/** Options of {@link Model.fit}. */
export type FitOptions = OptionsOf<typeof FIT>;

/** What {@link Model.fit} gives. */
export interface History {
  /** For each key of the logs, such as `loss` or `val_accuracy`, its value after each epoch. */
  readonly history: Record<string, number[]>;
  /** The epochs that were run. */
  readonly epoch: number[];
}
