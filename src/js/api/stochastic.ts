import type { Arg } from '../graph/dispatch/bind.js';
import { bind, type Value } from '../graph/dispatch/bind.js';
import { plainAs } from '../graph/dispatch/inputs.js';
import { seedInput } from '../graph/dispatch/integers.js';
import type { Asked, Integers, NameOption, Naming, Operand, Result } from '../graph/operand-types.js';
import { checkInteger } from '../runtime/arguments.js';
import { type DTypeLike, resolveType, typeNamed } from '../runtime/dtypes.js';
import { describe, refuse } from '../runtime/errors.js';
import { invoke } from './calling/invoke.js';

/** A random number generator, by TensorFlow's number or by name. `'auto'` (3) means Philox. */
export type Algorithm = 1 | 2 | 3 | 'philox' | 'threefry' | 'auto';

/** Options of {@link stochasticCast}. Give `seed`, or else `key` and `counter`. */
export interface StochasticCastOptions<Source extends Integers = Integers> extends NameOption {
  /** A pair of integers. One integer `s` means `[s, 0]`. */
  seed?: Source;
  /** One uint64. */
  key?: Source;
  /** Two uint64 for Philox, and one for ThreeFry. */
  counter?: Source;
  /** Philox by default. */
  alg?: Algorithm;
  /** The position of the first element in a larger tensor, so that pieces give what the whole would. */
  offset?: number | bigint;
}

const ALGORITHMS = ['philox', 'threefry', 'auto'];

function algorithmNumber(caller: string, alg: unknown): number {
  if (typeof alg !== 'string') return checkInteger(caller, 'alg', alg);
  if (ALGORITHMS.includes(alg)) return ALGORITHMS.indexOf(alg) + 1;
  return refuse('INVALID_ARGUMENT', caller, `alg ${describe(alg)} is unknown; use ${describe(ALGORITHMS)}`);
}

export function checkOffset(caller: string, offset: unknown = 0): number {
  const position = checkInteger(caller, 'offset', offset);
  return position >= 0 ? position : refuse('INVALID_ARGUMENT', caller, `offset must be 0 or more, not ${position}`);
}

const wordsInput = (caller: string, value: unknown): Arg => plainAs(caller, value, typeNamed('uint64'));

/**
 * Casts floats to any integer or float dtype without bias: each value goes to one of its two neighbours in the target,
 * the nearer being the likelier. Values out of range saturate. An element's draw depends only on the seed and its position.
 * @example
 * ```js
 * tf.stochasticCast([0.3, 1.5, 300], 'int8', { seed: [1, 2] }).toArray(); // => [1, 2, 127]
 * ```
 */
export const stochasticCast: <X extends Operand, Source extends Integers = number, D extends DTypeLike = DTypeLike>(
  x: X,
  dtype: D,
  options: StochasticCastOptions<Source>,
) => Result<X | Source, Asked<D>> = (...args) =>
  invoke('stochasticCast', 'x dtype; ; seed key counter alg offset', args, castByDraws);

function castByDraws(x: Arg, dtype: unknown, { seed, key, counter, alg = 1, offset }: StochasticCastOptions): Value {
  const caller = 'stochasticCast';
  const type = resolveType(caller, dtype);
  const attributes = { dtype: type, alg: algorithmNumber(caller, alg), offset: checkOffset(caller, offset) };
  if (seed !== undefined && key === undefined && counter === undefined) {
    return bind(caller, [x, seedInput(caller, seed)], attributes);
  }
  if (seed !== undefined || key === undefined || counter === undefined) {
    refuse('INVALID_ARGUMENT', caller, 'give either a seed, as in { seed: [1, 2] }, or both a key and a counter');
  }
  return bind(caller, [x, wordsInput(caller, key), wordsInput(caller, counter)], attributes);
}

/** TensorFlow's raw op: {@link stochasticCast} to int8, int16 or int32, from a uint64 key and counter. */
export const stochasticCastToInt: <
  X extends Operand,
  K extends Integers,
  C extends Integers,
  D extends DTypeLike = DTypeLike,
>(
  input: X,
  key: K,
  counter: C,
  alg: Algorithm,
  Tout: D,
  options?: Naming,
) => Result<X | K | C, Asked<D>> = (...args) =>
  invoke('stochasticCastToInt', 'input key counter alg Tout', args, castToInt);

function castToInt(input: Arg, key: unknown, counter: unknown, alg: unknown, Tout: unknown): Value {
  const caller = 'stochasticCastToInt';
  const inputs = [input, wordsInput(caller, key), wordsInput(caller, counter)];
  return bind(caller, inputs, { dtype: resolveType(caller, Tout), alg: algorithmNumber(caller, alg) });
}
