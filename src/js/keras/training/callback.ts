import { isRecord } from '../../formats/tensors.js';
import { checkOptions } from '../../runtime/arguments.js';
import { describe, refuse } from '../../runtime/errors.js';
import type { Optimizer } from '../../training/optimizers/optimizer.js';
import type { Network } from '../base/network.js';
import type { Logs } from './compile.js';

/** What a callback may read and change of the model that is being trained. */
export interface TrainedModel extends Network {
  /** Set it to end `fit` after this batch. */
  stopTraining: boolean;
  /** Whether this run of `fit` has validation data. @internal */
  validates: boolean;
  /** The optimizer that it was compiled with. */
  readonly optimizer: Optimizer;
  /** Writes a `.keras` file. */
  save(path?: string): Promise<Uint8Array>;
  /** Writes a `.weights.h5` file. */
  saveWeights(path?: string): Promise<Uint8Array>;
}

/** What `fit` calls as it goes, and waits for. Epochs and batches count from 0. A plain object with any of them will do. */
export interface Hooks {
  onTrainBegin?(logs: Logs): unknown;
  onTrainEnd?(logs: Logs): unknown;
  onEpochBegin?(epoch: number, logs: Logs): unknown;
  onEpochEnd?(epoch: number, logs: Logs): unknown;
  onTrainBatchBegin?(batch: number, logs: Logs): unknown;
  /** The logs are those of the epoch so far. */
  onTrainBatchEnd?(batch: number, logs: Logs): unknown;
  /** The same as `onTrainBatchBegin`. */
  onBatchBegin?(batch: number, logs: Logs): unknown;
  /** The same as `onTrainBatchEnd`. */
  onBatchEnd?(batch: number, logs: Logs): unknown;
  /** Before validation. */
  onTestBegin?(logs: Logs): unknown;
  /** After validation. */
  onTestEnd?(logs: Logs): unknown;
}

/** Extend it with any of the {@link Hooks}. */
export class Callback {
  /** The model, from the start of `fit` on. */
  model!: TrainedModel;
}

export const HOOKS = [
  'onTrainBegin',
  'onTrainEnd',
  'onEpochBegin',
  'onEpochEnd',
  'onTrainBatchBegin',
  'onTrainBatchEnd',
  'onBatchBegin',
  'onBatchEnd',
  'onTestBegin',
  'onTestEnd',
] as const;

export class CallbackList {
  readonly #all: readonly Hooks[];

  constructor(given: unknown, model: TrainedModel) {
    this.#all = [given ?? []].flat() as Hooks[];
    for (const callback of this.#all) {
      if (callback instanceof Callback) callback.model = model;
      else if (isRecord(callback))
        checkOptions(
          'a callback',
          Object.fromEntries(Object.entries(callback).filter(([name]) => /^on/.test(name))),
          HOOKS,
        );
      else
        refuse(
          'INVALID_ARGUMENT',
          'fit',
          `a callback must be an object, as in { onEpochEnd(epoch, logs) {} }, not ${describe(callback)}`,
        );
    }
  }

  has(...hooks: (keyof Hooks)[]): boolean {
    return hooks.some((hook) => this.#all.some((callback) => callback[hook]));
  }

  async call<Hook extends keyof Hooks>(hook: Hook, ...args: Parameters<Required<Hooks>[Hook]>): Promise<void> {
    for (const callback of this.#all)
      await (callback[hook] as ((...given: unknown[]) => unknown) | undefined)?.(...args);
  }
}
