// What inspecting, converting and comparing share: their common options, warnings and progress.

import { type Fail, failFor } from '../../formats/failure.js';
import { optionalDType } from '../../formats/npy/npy.js';
import { type Selection, select } from '../../formats/patterns.js';
import { checkFunction, checkInteger } from '../../runtime/arguments.js';
import type { DType, DTypeLike } from '../../runtime/dtypes.js';
import { describe } from '../../runtime/errors.js';

/** Large enough to hide the cost of a call, and small enough to stay in the processor's cache. */
export const DEFAULT_PIECE_SIZE = 1_048_576;
export const MAX_PIECE_SIZE = 16_777_216;

/** Options of {@link inspectWeights}, {@link convertWeights} and {@link compareWeights}. */
export interface WeightsOptions extends Selection {
  /** The type of the arrays that NumPy saved as raw bytes, such as bfloat16. */
  inputDtype?: DTypeLike;
  /** How many values to work on at a time. It never changes a result. */
  pieceSize?: number;
  /** Hears how much is done, from 0 to 1, and which tensor is in hand. */
  onProgress?(fraction: number, tensor: string): void;
  /** Ends the work, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** How messages name an option, or one of its values, for a program that has its own flags or controls. */
  spellOption?(name: string, value?: string | number): string;
}

/** Something that the user should hear of, though the work went on. */
export interface WeightsWarning {
  /** What kind of thing happened. */
  kind:
    | 'overflow'
    | 'precision'
    | 'non-finite'
    | 'size'
    | 'other-tool'
    | 'left-out'
    | 'selection'
    | 'shard'
    | 'not-measured';
  /** The tensor that it happened to, if it was one. */
  tensor?: string;
  /** What happened. */
  message: string;
  /** What to do about it, if anything can be done. */
  remedy?: string;
}

export const WEIGHTS_OPTIONS = [
  'include',
  'exclude',
  'inputDtype',
  'pieceSize',
  'onProgress',
  'signal',
  'spellOption',
] as const;

function spellInCode(name: string, value?: string | number): string {
  return value === undefined ? `the ${name} option` : `{ ${name}: ${describe(value)} }`;
}

/** One call's checked options, and what it has to tell. */
export class Context {
  readonly warnings: WeightsWarning[] = [];
  readonly pieceSize: number;
  readonly inputDtype: DType | undefined;
  readonly spell: (name: string, value?: string | number) => string;
  /** Refuses the call's arguments. */
  readonly reject: Fail;

  constructor(
    caller: string,
    private readonly options: WeightsOptions,
  ) {
    const { pieceSize = DEFAULT_PIECE_SIZE, onProgress, spellOption = spellInCode } = options;
    this.reject = failFor(caller, 'INVALID_ARGUMENT');
    this.pieceSize = checkInteger(caller, 'pieceSize', pieceSize);
    if (this.pieceSize < 1 || this.pieceSize > MAX_PIECE_SIZE) {
      this.reject(`pieceSize must be from 1 to ${MAX_PIECE_SIZE}, not ${pieceSize}`);
    }
    this.inputDtype = optionalDType(options.inputDtype, this.reject);
    for (const callback of [onProgress, spellOption]) if (callback !== undefined) checkFunction(caller, callback);
    this.spell = spellOption;
    options.signal?.throwIfAborted();
  }

  warn(warning: WeightsWarning): void {
    this.warnings.push(warning);
  }

  /** The names that the patterns choose, by the name itself or by its alias. */
  select(names: readonly string[], aliases?: readonly string[]): Set<string> {
    const unmatched = (option: keyof Selection, problem: string) => {
      const message = `${this.spell(option)} ${problem}`;
      return option === 'include' ? this.reject(message) : this.warn({ kind: 'selection', message });
    };
    return select(names, this.options, unmatched, this.reject, aliases);
  }

  /** Gives the function to call as `total` elements get done. It is also where the work can be ended. */
  progress(total: number): (tensor: string, elements: number) => void {
    const { onProgress, signal } = this.options;
    let done = 0;
    return (tensor, elements) => {
      signal?.throwIfAborted();
      done += elements;
      onProgress?.(total ? Math.min(done / total, 1) : 1, tensor);
    };
  }
}
