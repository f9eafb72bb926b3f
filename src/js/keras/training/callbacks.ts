// Keras's usual callbacks.
import { hasDisk } from '../../formats/sources/disk.js';

import { checkFunction, checkOptions } from '../../runtime/arguments.js';
import { describe, refuse } from '../../runtime/errors.js';
import { dispose } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import { readConfig } from '../base/config.js';
import type { ConfigOf, OptionsOf } from '../base/fields.js';
import * as field from '../base/fields.js';
import { Callback, HOOKS, type Hooks, type TrainedModel } from './callback.js';
import type { Logs } from './compile.js';

export { Callback, type Hooks };

const MONITOR = {
  /** The key in the logs: `'val_loss'` by default. */
  monitor: field.text('val_loss'),
  /** Whether lower or higher is better. By default it follows from the key. */
  mode: field.choice('auto', 'min', 'max'),
};

/** Keeps the best value so far of a figure in the logs. */
class Monitor {
  best: number;
  readonly #sign: number;

  constructor(
    private readonly caller: string,
    private readonly config: ConfigOf<typeof MONITOR> & { minDelta?: number },
  ) {
    const rises =
      /acc|auc|precision|recall|cosine|true_|top_?k|top\d|f1/i.test(config.monitor) && !/loss/.test(config.monitor);
    this.#sign = config.mode === 'max' || (config.mode === 'auto' && rises) ? 1 : -1;
    this.best = -this.#sign * Infinity;
  }

  beats(value: number, other: number): boolean {
    return this.#sign * (value - other) > Math.abs(this.config.minDelta ?? 0);
  }

  /** Whether the logs have a new best, which it then keeps; or undefined in an epoch without validation. */
  improves(logs: Logs, { validates }: TrainedModel): boolean | undefined {
    const { monitor } = this.config;
    if (!(monitor in logs)) {
      if (validates && monitor.startsWith('val_') && monitor.slice(4) in logs) return undefined;
      refuse(
        'INVALID_ARGUMENT',
        this.caller,
        `the logs have no ${describe(monitor)} to monitor, only ${describe(Object.keys(logs))}`,
      );
    }
    const isBetter = this.beats(logs[monitor], this.best);
    if (isBetter) this.best = logs[monitor];
    return isBetter;
  }
}

const EARLY_STOPPING = {
  ...MONITOR,
  /** The least change that counts as better. */
  minDelta: field.number(0),
  /** How many epochs may go by without one. */
  patience: field.count(0, 0),
  /** A value that it must also beat. */
  baseline: field.optional(field.number()),
  /** Ends with the weights of the best epoch. */
  restoreBestWeights: field.flag(),
  /** The first epoch that counts. */
  startFromEpoch: field.count(0, 0),
};

/** Stops once a figure has stopped getting better. */
export class EarlyStopping extends Callback implements Hooks {
  /** The epoch at which it stopped, or 0. */
  stoppedEpoch = 0;
  /** The best epoch so far. */
  bestEpoch = 0;
  readonly #config: ConfigOf<typeof EARLY_STOPPING>;
  #monitor!: Monitor;
  #waited = 0;
  #bestWeights: Tensor[] | undefined;

  constructor(options?: OptionsOf<typeof EARLY_STOPPING>) {
    super();
    this.#config = readConfig('EarlyStopping', EARLY_STOPPING, options);
  }

  /** Called by `fit`. */
  onTrainBegin(): void {
    this.#monitor = new Monitor('EarlyStopping', this.#config);
    this.#waited = this.stoppedEpoch = this.bestEpoch = 0;
    this.#keep(undefined);
  }

  /** Called by `fit`. */
  onEpochEnd(epoch: number, logs: Logs): void {
    const { patience, baseline, restoreBestWeights, startFromEpoch } = this.#config;
    const isBetter = epoch < startFromEpoch ? undefined : this.#monitor.improves(logs, this.model);
    if (isBetter === undefined) return;
    this.#waited++;
    if (isBetter) this.bestEpoch = epoch;
    if (restoreBestWeights && (isBetter || !this.#bestWeights)) this.#keep(this.model.getWeights());
    if (isBetter && (baseline === null || this.#monitor.beats(this.#monitor.best, baseline))) this.#waited = 0;
    if (isBetter || this.#waited < patience || epoch === 0) return;
    this.stoppedEpoch = epoch;
    this.model.stopTraining = true;
  }

  /** Called by `fit`. */
  onTrainEnd(): void {
    if (this.#bestWeights) this.model.setWeights(this.#bestWeights);
    this.#keep(undefined);
  }

  #keep(weights: Tensor[] | undefined): void {
    dispose(this.#bestWeights);
    this.#bestWeights = weights;
  }
}

const PLATEAU = {
  ...MONITOR,
  /** What the learning rate is multiplied by: 0.1 by default. */
  factor: field.fraction(0.1),
  /** How many epochs may go by without a better value: 10 by default. */
  patience: field.count(10, 0),
  /** The least change that counts as better: 0.0001 by default. */
  minDelta: field.number(1e-4),
  /** How many epochs do not count after a change. */
  cooldown: field.count(0, 0),
  /** The lowest rate. */
  minLr: field.number(0),
};

/** Lowers the learning rate when a figure has stopped getting better. */
export class ReduceLROnPlateau extends Callback implements Hooks {
  readonly #config: ConfigOf<typeof PLATEAU>;
  #monitor!: Monitor;
  #waited = 0;
  #cooling = 0;

  constructor(options?: OptionsOf<typeof PLATEAU>) {
    super();
    this.#config = readConfig('ReduceLROnPlateau', PLATEAU, options);
  }

  /** Called by `fit`. */
  onTrainBegin(): void {
    this.#monitor = new Monitor('ReduceLROnPlateau', this.#config);
    this.#waited = this.#cooling = 0;
  }

  /** Called by `fit`. */
  onEpochEnd(_epoch: number, logs: Logs): void {
    const [{ factor, patience, cooldown, minLr }, { optimizer }] = [this.#config, this.model];
    logs.learning_rate = optimizer.learningRate;
    const isBetter = this.#monitor.improves(logs, this.model);
    if (isBetter === undefined) return;
    if (this.#cooling > 0 || isBetter) this.#waited = 0;
    this.#cooling = Math.max(this.#cooling - 1, 0);
    if (isBetter || this.#cooling > 0 || ++this.#waited < patience || optimizer.learningRate <= minLr) return;
    optimizer.learningRate = Math.max(optimizer.learningRate * factor, minLr);
    [this.#waited, this.#cooling] = [0, cooldown];
  }
}

/** Sets the learning rate before each epoch. */
export class LearningRateScheduler extends Callback implements Hooks {
  /** @param schedule - Gives the rate, from the epoch and the rate so far. */
  constructor(private readonly schedule: (epoch: number, rate: number) => number) {
    super();
    checkFunction('LearningRateScheduler', schedule);
  }

  /** Called by `fit`. */
  onEpochBegin(epoch: number): void {
    this.model.optimizer.learningRate = this.schedule(epoch, this.model.optimizer.learningRate);
  }

  /** Called by `fit`. */
  onEpochEnd(_epoch: number, logs: Logs): void {
    logs.learning_rate = this.model.optimizer.learningRate;
  }
}

const CHECKPOINT = {
  ...MONITOR,
  /** Saves only when the monitored figure is the best so far. */
  saveBestOnly: field.flag(),
  /** Writes a `.weights.h5` file. */
  saveWeightsOnly: field.flag(),
};

/** Saves the model after each epoch. */
export class ModelCheckpoint extends Callback implements Hooks {
  readonly #config: ConfigOf<typeof CHECKPOINT>;
  readonly #monitor: Monitor;

  /**
   * @param target - In Node, a path, in which `{epoch}` and a key of the logs such as `{val_loss:.2f}` are filled in.
   * Anywhere, a function that takes the file's bytes.
   */
  constructor(
    private readonly target: string | ((bytes: Uint8Array, epoch: number, logs: Logs) => unknown),
    options?: OptionsOf<typeof CHECKPOINT>,
  ) {
    super();
    if (typeof target !== 'string') checkFunction('ModelCheckpoint', target);
    this.#config = readConfig('ModelCheckpoint', CHECKPOINT, options);
    this.#monitor = new Monitor('ModelCheckpoint', this.#config);
  }

  /** Called by `fit`. */
  async onEpochEnd(epoch: number, logs: Logs): Promise<void> {
    const { target, model } = this;
    if (this.#config.saveBestOnly && !this.#monitor.improves(logs, model)) return;
    const path = typeof target === 'string' ? filledIn(target, { ...logs, epoch: epoch + 1 }) : undefined;
    const bytes = await (this.#config.saveWeightsOnly ? model.saveWeights(path) : model.save(path));
    if (typeof target === 'function') await target(bytes, epoch, logs);
  }
}

/** Takes Python's forms `{name}`, `{name:03d}` and `{name:.2f}`. */
function filledIn(pattern: string, values: Logs): string {
  return pattern.replace(/\{(\w+)(?::(\d+)d|:\.(\d+)f)?\}/g, (_, name, width, digits) => {
    const value =
      values[name] ?? refuse('INVALID_ARGUMENT', 'ModelCheckpoint', `the logs have no ${describe(name)} for the path`);
    return digits ? value.toFixed(Number(digits)) : String(value).padStart(Number(width ?? 0), '0');
  });
}

const CSV = {
  filename: field.text(),
  separator: field.text(','),
  /** Adds to the file, in place of replacing it. */
  append: field.flag(),
};

/** In Node, writes each epoch's logs as a row of a CSV file. */
export class CSVLogger extends Callback implements Hooks {
  readonly #config: ConfigOf<typeof CSV>;
  #keys: string[] | undefined;

  constructor(filename: string, options?: OptionsOf<typeof CSV>) {
    super();
    if (!hasDisk()) refuse('INVALID_ARGUMENT', 'CSVLogger', "it needs Node; elsewhere, read fit's history");
    this.#config = readConfig('CSVLogger', CSV, options, { filename });
  }

  /** Called by `fit`. */
  onTrainBegin(): void {
    this.#keys = undefined;
  }

  /** Called by `fit`. */
  async onEpochEnd(epoch: number, logs: Logs): Promise<void> {
    const [{ filename, separator, append }, isFirst] = [this.#config, this.#keys === undefined];
    this.#keys ??= Object.keys(logs).sort();
    const file = await process.getBuiltinModule('fs/promises').open(filename, isFirst && !append ? 'w' : 'a');
    try {
      const header = (await file.stat()).size === 0 ? [['epoch', ...this.#keys]] : [];
      const rows = [...header, [epoch, ...this.#keys.map((key) => logs[key] ?? 'NA')]];
      await file.writeFile(rows.map((row) => `${row.join(separator)}\n`).join(''));
    } finally {
      await file.close();
    }
  }
}

/** Stops once the loss is not finite. */
export class TerminateOnNaN extends Callback implements Hooks {
  /** Called by `fit`. */
  onTrainBatchEnd(_batch: number, { loss }: Logs): void {
    this.model.stopTraining ||= !Number.isFinite(loss);
  }
}

/** A callback made of some hooks. */
export class LambdaCallback extends Callback {
  constructor(hooks: Hooks) {
    super();
    Object.assign(this, checkOptions('LambdaCallback', hooks, HOOKS));
  }
}
