// Checkpoints, which are safetensors files. docs/training.md describes the format.

import { failFor } from '../../formats/failure.js';
import { readSafetensors, writeSafetensors } from '../../formats/safetensors/safetensors.js';
import { namedEntries } from '../../formats/tensors.js';
import { eagerly } from '../../graph/dispatch/context.js';
import { couldMatch } from '../../graph/dispatch/known.js';
import { EagerVariable } from '../../graph/eager-variable.js';
import type { PartialShape } from '../../graph/node.js';
import type { Session } from '../../graph/session.js';
import type { Variable } from '../../graph/variable.js';
import * as ops from '../../lib/ops.js';
import { numbersAs } from '../../lib/scalars.js';
import { checkFlag, checkOptions } from '../../runtime/arguments.js';
import { describe, formatShape, quote, refuse } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import type { Optimizer } from '../optimizers/optimizer.js';
import { checkAmount } from '../optimizers/options.js';
import { graphOf, stateDType } from '../optimizers/state.js';
import { Contents, slotKey } from './contents.js';
import { readStreams, STREAMS_KEY, saveStreams } from './streams.js';
import { Values } from './values.js';

/** Version 1 lacks only the random streams. */
const VERSION = 2;
const VERSION_KEY = 'tensorcast.checkpoint';
/** Followed by an optimizer's name, it holds that optimizer's algorithm. */
const OPTIMIZER_KEY = 'tensorcast.optimizer:';

/** What {@link saveCheckpoint} and {@link restoreCheckpoint} both take. */
export interface CheckpointOptions {
  /** The session that holds the values of a graph's variables. */
  session?: Session;
}

/** Options of {@link saveCheckpoint}. */
export interface SaveOptions extends CheckpointOptions {
  /** Strings to store with it, such as the epoch. */
  metadata?: ReadonlyMap<string, string> | Readonly<Record<string, string>>;
}

/** Options of {@link restoreCheckpoint}. */
export interface RestoreOptions extends CheckpointOptions {
  /** Leaves what the file lacks as it is, and does not refuse it. */
  allowMissing?: boolean;
}

/** Adds an optimizer's state, for the variables that the checkpoint has. */
function addState(caller: string, contents: Contents, name: string, optimizer: Optimizer, values: Values): void {
  const { calls, seed, slots } = optimizer.parts.state ?? optimizer.stateIn(caller, values.session?.graph);
  contents.add(`${name}/iterations`, calls);
  contents.add(`${name}/seed`, seed);
  for (const [variable, own] of slots) {
    if (variable instanceof EagerVariable && variable.isDisposed) continue;
    const problem = `${quote(name)} has trained the variable '${variable.name}', so that must be saved with it`;
    const owner = contents.names.get(variable) ?? refuse('INVALID_ARGUMENT', caller, problem);
    for (const [slot, value] of own) contents.add(slotKey(name, slot, owner), value);
  }
}

/** Writes variables and optimizers, nested in objects, arrays and maps, as a safetensors file. */
export function saveCheckpoint(contents: object, options?: SaveOptions): Uint8Array<ArrayBuffer> {
  const caller = 'saveCheckpoint';
  const { session, metadata = {} } = checkOptions(caller, options, ['session', 'metadata']);
  const notes = new Map(namedEntries('metadata', metadata, failFor(caller)) as [string, string][]);
  notes.set(VERSION_KEY, String(VERSION));
  const [values, found] = [new Values(caller, session), new Contents(caller, contents)];
  const save = (): Uint8Array<ArrayBuffer> => {
    const tensors = new Map<string, Tensor>();
    for (const [name, optimizer] of found.optimizers) {
      const { algorithm, rate } = optimizer.parts;
      addState(caller, found, name, optimizer, values);
      notes.set(OPTIMIZER_KEY + name, algorithm.name);
      if (rate.plain === undefined) continue;
      tensors.set(`${name}/learningRate`, ops.identity(numbersAs(rate.plain, 'float64')) as Tensor);
    }
    const streams = saveStreams(found, session);
    if (streams) notes.set(STREAMS_KEY, streams);
    const read = values.read([...found.variables.values()]);
    for (const name of found.variables.keys()) tensors.set(name, read.shift() as Tensor);
    return writeSafetensors(tensors, notes);
  };
  return eagerly(() => tidy(save));
}

/** Checks a whole file against what it is restored into, before anything is changed. */
class Restoration {
  readonly #caller = 'restoreCheckpoint';
  readonly #values = new Map<Variable, Tensor>();
  readonly #rates = new Map<Optimizer, number>();

  constructor(
    private readonly tensors: ReadonlyMap<string, Tensor>,
    private readonly allowMissing: boolean,
  ) {}

  addVariable(name: string, variable: Variable): void {
    const isFree = variable instanceof EagerVariable && !variable.validateShape;
    const value = this.#find(name, variable.dtype, isFree ? null : variable.shape);
    if (value) this.#values.set(variable, value);
  }

  addOptimizer(
    name: string,
    optimizer: Optimizer,
    saved: string | undefined,
    contents: Contents,
    values: Values,
  ): void {
    const { algorithm, slotNames, rate, state: existing } = optimizer.parts;
    if (saved === undefined && this.allowMissing) return;
    if (saved !== algorithm.name) {
      const holds = saved === undefined ? 'no optimizer' : `the state of ${quote(saved)}`;
      refuse('INVALID_FILE', this.#caller, `${quote(name)} is ${algorithm.name}, but the file holds ${holds} there`);
    }
    const state = existing ?? optimizer.stateIn(this.#caller, values.session?.graph);
    this.addVariable(`${name}/iterations`, state.calls);
    this.addVariable(`${name}/seed`, state.seed);
    for (const [variable, owner] of contents.names) {
      const keys = slotNames.map((slot) => slotKey(name, slot, owner));
      if (keys.some((key) => this.tensors.has(key))) {
        for (const key of keys) this.#find(key, stateDType(variable), variable.shape);
        const slots = optimizer.stateIn(this.#caller, graphOf(variable)).slotsOf(variable);
        for (const [slot, value] of slots) this.addVariable(slotKey(name, slot, owner), value);
      } else {
        // It had not been trained when the file was written.
        for (const [slot, value] of state.slots.get(variable) ?? []) {
          const weights = this.#values.get(variable) ?? values.read([variable])[0];
          this.#values.set(value, state.firstValue(slot, weights) as Tensor);
        }
      }
    }
    const key = `${name}/learningRate`;
    if (rate.plain === undefined || !this.tensors.has(key)) return;
    const stored = this.#find(key, 'float64', [])?.item();
    this.#rates.set(optimizer, checkAmount(this.#caller, quote(key), stored, 0));
  }

  carryOut(values: Values): void {
    values.write(this.#values);
    for (const [optimizer, rate] of this.#rates) optimizer.learningRate = rate;
  }

  #find(name: string, dtype: string, shape: PartialShape): Tensor | undefined {
    const value = this.tensors.get(name);
    if (value === undefined) {
      if (this.allowMissing) return undefined;
      const present = describe([...this.tensors.keys()]);
      refuse('INVALID_FILE', this.#caller, `the file lacks ${quote(name)}; it has ${present}. See allowMissing`);
    }
    if (value.dtype === dtype && couldMatch(value.shape, shape)) return value;
    const types = `${dtype} ${formatShape(shape)}, but the file has ${value.dtype} ${formatShape(value.shape)}`;
    return refuse(
      value.dtype === dtype ? 'INVALID_SHAPE' : 'INVALID_DTYPE',
      this.#caller,
      `${quote(name)} is ${types}`,
    );
  }
}

/**
 * Sets variables and optimizers, nested as they were saved, from a checkpoint or from any safetensors file with their
 * names. A refusal changes none of them. Gives the metadata that was saved.
 */
export function restoreCheckpoint(
  bytes: ArrayBufferLike | ArrayBufferView,
  contents: object,
  options?: RestoreOptions,
): Record<string, string> {
  const caller = 'restoreCheckpoint';
  const { session, allowMissing } = checkOptions(caller, options, ['session', 'allowMissing']);
  const [values, found] = [new Values(caller, session), new Contents(caller, contents)];
  const restore = (): Record<string, string> => {
    const { tensors, metadata } = readSafetensors(bytes);
    const version = metadata[VERSION_KEY] ?? String(VERSION);
    if (version !== '1' && version !== String(VERSION)) {
      const problem = `the checkpoint has format ${quote(version)}, and this release reads 1 to ${VERSION}`;
      refuse('INVALID_FILE', caller, `${problem}; update tensorcast`);
    }
    const restoreStreams = STREAMS_KEY in metadata ? readStreams(metadata[STREAMS_KEY], failFor(caller)) : undefined;
    const restoration = new Restoration(tensors, checkFlag(caller, 'allowMissing', allowMissing));
    for (const [name, variable] of found.variables) restoration.addVariable(name, variable);
    for (const [name, optimizer] of found.optimizers) {
      restoration.addOptimizer(name, optimizer, metadata[OPTIMIZER_KEY + name], found, values);
    }
    restoration.carryOut(values);
    restoreStreams?.(found, session);
    const isOwn = (key: string): boolean => key === VERSION_KEY || key === STREAMS_KEY || key.startsWith(OPTIMIZER_KEY);
    return Object.fromEntries(Object.entries(metadata).filter(([key]) => !isOwn(key)));
  };
  return eagerly(() => tidy(restore));
}
