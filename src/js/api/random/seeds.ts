// TensorFlow's rules for combining the global seed with an op's own.

import type { Builder } from '../../graph/builder.js';
import type { Attributes } from '../../graph/dispatch/bind.js';
import { defaultGraph } from '../../graph/dispatch/context.js';
import type { Positions } from '../../graph/session.js';
import type { RandomState } from '../../runtime/core/eager.js';
import type { Op } from '../../runtime/core/op-table.js';
import type { TypeRecord } from '../../runtime/dtypes.js';
import { describe, refuse } from '../../runtime/errors.js';
import { PythonRandom } from './python-random.js';

const MODULUS = 2n ** 31n - 1n;
const DEFAULT_GLOBAL_SEED = 87654321n;

let global: { seed: bigint; opSeeds: PythonRandom } | undefined;
/** As TensorFlow keeps a kernel for each op, dtype and pair of seeds. */
const streams = new Map<string, RandomState>();
/** Where a checkpoint had those streams, until each is next used. */
let restored: Positions = {};
let restarts = 0;
let unseeded: { key: Uint32Array; calls: number } | undefined;

export function checkSeed(caller: string, seed: unknown): bigint | undefined {
  if (seed === undefined || seed === null) return undefined;
  if (typeof seed === 'bigint' || Number.isInteger(seed)) return BigInt(seed as number);
  return refuse('INVALID_ARGUMENT', caller, `the seed must be one whole number, not ${describe(seed)}`);
}

/** The key and the stream. */
function combine(globalSeed: bigint | undefined, opSeed: bigint): [number, number] {
  const reduce = (seed: bigint): number => Number(((seed % MODULUS) + MODULUS) % MODULUS);
  const [key, stream] = [reduce(globalSeed ?? DEFAULT_GLOBAL_SEED), reduce(opSeed)];
  return key === 0 && stream === 0 ? [0, Number(MODULUS)] : [key, stream];
}

/** Where an eager call draws from. */
export function eagerState(op: Op, type: TypeRecord, opSeed: bigint | undefined): RandomState {
  const seed = opSeed ?? (global && BigInt(global.opSeeds.int31()));
  if (seed === undefined) {
    unseeded ??= { key: crypto.getRandomValues(new Uint32Array(2)), calls: 0 };
    return { keyLow: unseeded.key[0], keyHigh: unseeded.key[1], stream: unseeded.calls++, blocksUsed: 0 };
  }
  const [keyLow, stream] = combine(global?.seed, seed);
  const name = `${op.name} ${type.name} ${keyLow} ${stream}`;
  const state = streams.get(name) ?? { keyLow, keyHigh: 0, stream, blocksUsed: restored[name] ?? 0 };
  // A drawn op seed is not expected again, and keeping each would leak.
  if (opSeed !== undefined) streams.set(name, state);
  return state;
}

/** The attributes of a graph's next random op, which are none if it has no seed. */
export function graphAttributes(builder: Builder, opSeed: bigint | undefined): Attributes {
  const globalSeed = builder.seed === undefined ? global?.seed : (builder.seed ?? undefined);
  const index = BigInt(builder.randomOps++);
  if (globalSeed === undefined && opSeed === undefined) return {};
  // A traced function counts up, as in Python. Counting down keeps clear of the small op seeds that people choose.
  const own = opSeed ?? (builder.tracedSeeds === undefined ? -1n - index : BigInt(builder.tracedSeeds++));
  const [key, stream] = combine(globalSeed, own);
  return { key, stream };
}

/**
 * Sets the global seed and starts every seeded stream over, so that the calls after it give what they give in Python.
 * Inside `asDefault` it sets that graph's seed alone. `null` goes back to unpredictable numbers.
 */
export function setSeed(seed: number | bigint | null | undefined): void {
  const value = checkSeed('random.setSeed', seed);
  const graph = defaultGraph();
  if (graph !== undefined) {
    graph.builder.seed = value ?? null;
    return;
  }
  restart(value, {});
}

function restart(seed: bigint | undefined, positions: Positions): void {
  global = seed === undefined ? undefined : { seed, opSeeds: new PythonRandom(seed) };
  streams.clear();
  restored = positions;
  restarts++;
}

/** The global seed, and how far eager calls have drawn. */
export interface SavedSeeds {
  readonly global?: { readonly seed: string; readonly opSeeds: readonly number[] };
  readonly eager: Positions;
}

export function saveSeeds(): SavedSeeds {
  const positions = Array.from(streams, ([name, { blocksUsed }]) => [name, blocksUsed]);
  return {
    global: global && { seed: String(global.seed), opSeeds: global.opSeeds.save() },
    eager: { ...restored, ...Object.fromEntries(positions) },
  };
}

export function restoreSeeds(saved: SavedSeeds): void {
  restart(saved.global && BigInt(saved.global.seed), saved.eager);
  if (saved.global) global?.opSeeds.restore(saved.global.opSeeds);
}

/** How often the seeded streams have been started over. */
export function restartCount(): number {
  return restarts;
}
