// Races models in one engine. Each model gets fresh processes or pages, so that none inherits another's heap.
import { fileURLToPath } from 'node:url';
import { serveFolder } from '../../tests/support/browser.mjs';
import { timeInTurns } from '../lib/timing.mjs';
import { GRAPH_MODELS, modelsFolder } from './prepare.mjs';

/**
 * @typedef {import('../race/contenders.mjs').Entry} Entry
 * @typedef {import('../race/race.mjs').Engine} Engine
 *
 * @typedef {object} ModelResult
 * @property {string} model
 * @property {Record<string, number>} times nanoseconds an inference, by contender
 * @property {Record<string, number>} starts nanoseconds from the import to the first result
 * @property {Record<string, string>} problems what was wrong with a result
 * @property {number} [peakBytes] tensorcast's, through loading and one run
 */

/** @param {string} path */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** @type {Entry[]} */
export const modelContenders = [
  { id: 'tensorcast', title: 'tensorcast', module: here('tensorcast.mjs') },
  { id: 'threads', title: 'tensorcast, 2 threads', module: here('../race/threads.mjs') },
  {
    id: 'tfjs',
    title: 'TensorFlow.js',
    module: here('../peers/tfjs-model.mjs'),
    library: '@tensorflow/tfjs-backend-wasm',
    files: ['dist/tfjs-backend-wasm-simd.wasm'],
  },
  {
    id: 'litert',
    title: 'LiteRT.js',
    module: here('../peers/litert-model.mjs'),
    library: '@litertjs/core',
    files: ['wasm/litert_wasm_internal.js', 'wasm/litert_wasm_internal.wasm'],
  },
];

/** @type {Entry} */
export const peakContender = { id: 'peak', title: 'Peak', module: here('peak.mjs') };

/** @type {Entry} */
export const crowdedContender = { id: 'crowded', title: 'Too many threads', module: here('crowded.mjs') };

/** A start takes far longer than a run, so there are fewer. */
const STARTS = 3;

/** @param {Entry[]} entries @param {string} model */
const entriesFor = (entries, model) => entries.filter(({ id }) => id !== 'tfjs' || GRAPH_MODELS.includes(model));

/** @param {Entry[]} entries @param {number[]} times */
const byContender = (entries, times) => Object.fromEntries(entries.map(({ id }, i) => [id, times[i]]));

/** @param {Engine} engine @param {Entry[]} entries @param {string} folder @param {ModelResult} result @param {number} rounds */
async function timeRuns(engine, entries, folder, result, rounds) {
  const places = await Promise.all(entries.map(async (entry) => ({ ...entry, ...(await engine.open(entry)) })));
  try {
    for (const place of places) {
      const { problem, peakBytes } = await place.send('prepareModel', place.url, folder);
      if (problem) result.problems[place.id] = problem;
      if (place.id === 'tensorcast') result.peakBytes = peakBytes;
    }
    const samplers = places.map((place) => () => place.send('sampleModel'));
    result.times = byContender(places, await timeInTurns(samplers, { rounds, budgetMs: 300 }));
  } finally {
    for (const place of places) await place.close();
  }
}

/** @param {Engine} engine @param {Entry[]} entries @param {string} folder */
async function timeStarts(engine, entries, folder) {
  const samplers = entries.map((entry) => async () => {
    const place = await engine.open(entry);
    return place.send('startModel', place.url, folder).finally(place.close);
  });
  return byContender(entries, await timeInTurns(samplers, { rounds: STARTS }));
}

/**
 * @param {import('../race/race.mjs').StartEngine} startEngine
 * @param {{ entries: Entry[], models: string[], started: string[], rounds: number, onResult(result: ModelResult): void }} plan
 *   `started` has the models whose start is timed too
 */
export async function raceModels(startEngine, { entries, models, started, rounds, onResult }) {
  const headers = { 'Access-Control-Allow-Origin': '*' };
  const server = await serveFolder(modelsFolder, { headers });
  // Runs are timed with optimized code from the first call, and starts as users get them.
  const [optimized, plain] = [await startEngine(['--no-liftoff'], entries), await startEngine([], entries)];
  /** @type {ModelResult[]} */
  const results = [];
  try {
    for (const model of models) {
      const folder = `${plain.title.startsWith('Node') ? `${modelsFolder}/` : server.url}${model}/`;
      const able = entriesFor(entries, model);
      /** @type {ModelResult} */
      const result = { model, times: {}, starts: {}, problems: {} };
      await timeRuns(optimized, able, folder, result, rounds);
      const single = able.filter(({ id }) => id !== 'threads');
      if (started.includes(model)) result.starts = await timeStarts(plain, single, folder);
      results.push(result);
      onResult(result);
    }
  } finally {
    for (const open of [optimized, plain, server]) await open.close();
  }
  return { title: plain.title, results };
}
