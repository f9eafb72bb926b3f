// Runs the race in one engine. The contenders stay alive side by side, and only one of them works at a time.
import { timeInTurns } from '../lib/timing.mjs';
import { LARGE, MEDIUM, SMALL, works } from './works.mjs';

/**
 * @typedef {import('./contenders.mjs').Entry} Entry
 * @typedef {{ url: string, send: import('./runner.mjs').Send, close(): Promise<void> }} Place a process or a page
 * @typedef {{ title: string, open(entry: Entry): Promise<Place>, close(): Promise<void> }} Engine
 * @typedef {(v8Flags: string[], entries: Entry[]) => Promise<Engine>} StartEngine
 *
 * @typedef {object} Heat one work at one size
 * @property {import('./works.mjs').WorkName | 'import'} work
 * @property {string} title
 * @property {number} size
 * @property {boolean} perCall
 * @property {number} [target]
 *
 * @typedef {object} Outcome
 * @property {Record<string, number>} times nanoseconds a call, by contender
 * @property {Record<string, string>} problems what was wrong with a result, by contender
 *
 * @typedef {Heat & Outcome} Result
 */

/** @type {Heat[]} */
export const heats = [
  ...Object.entries(works).flatMap(([work, { title, targets, perCall, sizes = [SMALL, MEDIUM, LARGE] }]) =>
    sizes.map((size) => ({
      work: /** @type {Heat['work']} */ (work),
      title,
      size,
      perCall: perCall ?? size === SMALL,
      target: targets?.[size],
    })),
  ),
  { work: 'import', title: 'Import to first result', size: SMALL, perCall: true, target: 1 },
];

/** A contender that is far behind gets this much time for each round, and so fewer of them. */
const ROUND_BUDGET_MS = 12;

/** @param {Entry[]} entries @param {number[]} times */
const byContender = (entries, times) => Object.fromEntries(entries.map(({ id }, i) => [id, times[i]]));

/**
 * @param {(Entry & Place)[]} places
 * @param {import('./works.mjs').WorkName} work
 * @param {number} size
 * @param {number} rounds
 * @returns {Promise<Outcome>}
 */
async function timeWork(places, work, size, rounds) {
  /** @type {Outcome['problems']} */
  const problems = {};
  const ready = [];
  for (const place of places) {
    if (place.id === 'threads' && size <= MEDIUM) continue;
    const { missing, problem } = await place.send('prepare', work, size);
    if (problem) problems[place.id] = problem;
    else if (!missing) ready.push(place);
  }
  const samplers = ready.map((place) => () => place.send('sample'));
  const times = await timeInTurns(samplers, { rounds, budgetMs: rounds * ROUND_BUDGET_MS });
  for (const place of places) await place.send('finish');
  return { times: byContender(ready, times), problems };
}

/** @param {Engine} engine @param {Entry[]} entries @param {number} rounds @returns {Promise<Outcome>} */
async function timeImport(engine, entries, rounds) {
  const samplers = entries.map((entry) => async () => {
    const place = await engine.open(entry);
    return place.send('start', place.url).finally(place.close);
  });
  const times = await timeInTurns(samplers, { rounds, budgetMs: rounds * 10 * ROUND_BUDGET_MS });
  return { times: byContender(entries, times), problems: {} };
}

/**
 * @param {StartEngine} startEngine
 * @param {{ entries: Entry[], chosen: Heat[], rounds: number, onResult(result: Result): void }} plan
 * @returns {Promise<{ title: string, results: Result[] }>}
 */
export async function race(startEngine, { entries, chosen, rounds, onResult }) {
  /** @type {Result[]} */
  const results = [];
  let title = '';
  /** @param {Heat} heat @param {Outcome} outcome */
  const record = (heat, outcome) => {
    results.push({ ...heat, ...outcome });
    onResult({ ...heat, ...outcome });
  };
  /** @param {string[]} flags @param {(engine: Engine) => Promise<void>} use */
  const withEngine = async (flags, use) => {
    const engine = await startEngine(flags, entries);
    title = engine.title;
    await use(engine).finally(engine.close);
  };

  if (chosen.some(({ work }) => work !== 'import')) {
    // Without the baseline compiler, every library's wasm runs optimized from its first call.
    await withEngine(['--no-liftoff'], async (engine) => {
      const places = await Promise.all(entries.map(async (entry) => ({ ...entry, ...(await engine.open(entry)) })));
      try {
        for (const place of places) await place.send('load', place.url);
        for (const heat of chosen) {
          if (heat.work !== 'import') record(heat, await timeWork(places, heat.work, heat.size, rounds));
        }
      } finally {
        for (const place of places) await place.close();
      }
    });
  }
  // Start-up is timed as users get it, with no flags.
  const start = chosen.find(({ work }) => work === 'import');
  const single = entries.filter(({ id }) => id !== 'threads');
  if (start) await withEngine([], async (engine) => record(start, await timeImport(engine, single, rounds)));
  return { title, results };
}
