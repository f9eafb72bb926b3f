// Timing on a noisy machine: short batches, taken in turns, and their median. Runs in Node and in browsers.

/** Long enough for a browser's 0.1 ms clock. */
const BATCH_MS = 10;

/** @typedef {() => Promise<number> | number} Sampler Runs one batch, and gives its nanoseconds a call. */

/** @param {number[]} values */
export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** @param {number[]} values */
export const geometricMean = (values) => values.reduce((product, value) => product * value, 1) ** (1 / values.length);

/**
 * Warms `repeat` up, and sizes its batches.
 * @param {(calls: number) => Promise<void> | void} repeat makes that many calls
 * @param {{ batchMs?: number, warmUpMs?: number }} [options]
 * @returns {Promise<Sampler>}
 */
export async function samplerOf(repeat, { batchMs = BATCH_MS, warmUpMs = 4 * batchMs } = {}) {
  let calls = 1;
  const sample = async () => {
    const start = performance.now();
    await repeat(calls);
    const elapsed = performance.now() - start;
    const nanoseconds = (elapsed * 1e6) / calls;
    calls = Math.ceil(calls * Math.min(batchMs / elapsed, 4));
    return nanoseconds;
  };
  const warm = performance.now() + warmUpMs;
  while (performance.now() < warm) await sample();
  return sample;
}

/**
 * The median nanoseconds a call of each sampler. They take turns, so that a slow spell of the machine falls on all.
 * One that has used up `budgetMs`, and takes twice as long as the runner-up, sits out the remaining rounds.
 * @param {Sampler[]} samplers
 * @param {{ rounds: number, budgetMs?: number }} options
 */
export async function timeInTurns(samplers, { rounds, budgetMs = Number.POSITIVE_INFINITY }) {
  const players = samplers.map((sample) => ({ sample, spentMs: 0, times: /** @type {number[]} */ ([]) }));
  for (let round = 0; round < rounds; round++) {
    const runnerUp = players.map(({ times }) => median(times)).sort((a, b) => a - b)[1];
    for (const player of round % 2 ? players.toReversed() : players) {
      if (player.spentMs > budgetMs && median(player.times) > 2 * runnerUp) continue;
      const start = performance.now();
      player.times.push(await player.sample());
      player.spentMs += performance.now() - start;
    }
  }
  return players.map(({ times }) => median(times));
}

/**
 * The median nanoseconds of each of `calls`, timed in turns. Each result is freed inside the timing.
 * @param {(() => { dispose(): void })[]} calls
 * @param {{ rounds: number, batchMs?: number, warmUpMs?: number }} options
 */
export async function timeCalls(calls, options) {
  const samplers = [];
  for (const call of calls) {
    /** @param {number} count */
    const repeat = (count) => {
      for (let i = 0; i < count; i++) call().dispose();
    };
    samplers.push(await samplerOf(repeat, options));
  }
  return timeInTurns(samplers, options);
}
