// Keras files and fit, in Node: against the same model as a SavedModel, and against TensorFlow.js.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cache } from '../../scripts/lib/conda.mjs';
import { runWithTensorFlow } from '../../scripts/lib/oracle.mjs';
import { announce, stop } from '../../scripts/lib/shell.mjs';
import { NETWORKS } from '../keras/networks.mjs';
import { byteSize, duration, figure, paragraphs, table, verdict } from '../lib/format.mjs';
import { geometricMean, median, timeInTurns } from '../lib/timing.mjs';
import { chooseContenders, describeSetUp } from '../race/engines.mjs';
import { startNode } from '../race/node.mjs';

/**
 * @typedef {import('../race/contenders.mjs').Entry} Entry
 * @typedef {import('../race/race.mjs').Engine} Engine
 * @typedef {{ table: string, verdicts: string[][] }} Part
 */

/** @param {string} path */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** @type {Entry[]} */
const CONTENDERS = [
  { id: 'tensorcast', title: 'tensorcast', module: here('../keras/tensorcast.mjs') },
  {
    id: 'tfjs',
    title: 'TensorFlow.js wasm',
    module: here('../peers/tfjs-layers.mjs'),
    library: '@tensorflow/tfjs-layers',
  },
  {
    id: 'tfjs-cpu',
    title: 'TensorFlow.js cpu',
    module: here('../peers/tfjs-cpu-layers.mjs'),
    library: '@tensorflow/tfjs-layers',
  },
];
const [OURS] = CONTENDERS;
const STARTS = 5;

/** The path of a network's SavedModel, beside which is its .keras file. @param {string} name */
function networkPath(name) {
  const folder = join(cache, 'benchmark-keras');
  if (!existsSync(join(folder, `${name}.npz`)))
    runWithTensorFlow('tests/models/generator/networks.py', [name, '--out', folder]);
  return join(folder, name);
}

/**
 * The nanoseconds of a work on each side, or Infinity for one that cannot do it, and the first results.
 * @param {Engine} engine @param {string} work @param {[Entry, string][]} sides @param {number} rounds
 */
async function race(engine, work, sides, rounds) {
  const places = await Promise.all(sides.map(([entry]) => engine.open(entry)));
  try {
    /** @type {(number[] | undefined)[]} */
    const firsts = [];
    for (const [i, place] of places.entries()) {
      const { first, refusal } = await place.send('prepareWork', place.url, work, sides[i][1]);
      if (refusal && sides[i][0] === OURS) stop(`${sides[i][1]}: ${refusal}`);
      firsts.push(first);
    }
    const able = places.filter((_, i) => firsts[i]);
    const times = await timeInTurns(
      able.map((place) => () => place.send('sampleWork')),
      { rounds, budgetMs: 1000 },
    );
    return { times: places.map((place) => times[able.indexOf(place)] ?? Number.POSITIVE_INFINITY), firsts };
  } finally {
    for (const place of places) await place.close();
  }
}

/** As `race` for running a model, whose results must agree. @param {Engine} engine @param {[Entry, string][]} sides @param {number} rounds */
async function raceRuns(engine, sides, rounds) {
  const {
    times,
    firsts: [ours = [], theirs],
  } = await race(engine, 'running', sides, rounds);
  const tolerance = 1e-3 * Math.max(...ours.map(Math.abs));
  if (theirs?.some((value, i) => !(Math.abs(value - ours[i]) <= tolerance)))
    stop(`The results for ${sides[0][1]} differ.`);
  return times;
}

/** The medians of loading each path in new processes. @param {Engine} engine @param {string[]} paths @param {number} count */
async function starts(engine, paths, count) {
  const all = paths.map(() => /** @type {Record<string, number>[]} */ ([]));
  for (let round = 0; round < count; round++) {
    for (const [i, path] of paths.entries()) {
      const place = await engine.open(OURS);
      all[i].push(await place.send('callOnce', place.url, 'starting', path).finally(place.close));
    }
  }
  return all.map((runs) =>
    Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(runs.map((run) => run[key]))])),
  );
}

/** @param {Engine} engine @param {Engine} cold @param {number} rounds @returns {Promise<Part>} */
async function againstSavedModel(engine, cold, rounds) {
  const paths = ['.keras', ''].map((suffix) => networkPath('MobileNetV2') + suffix);
  const times = await raceRuns(
    engine,
    paths.map((path) => [OURS, path]),
    3 * rounds,
  );
  const loads = await starts(cold, paths, STARTS);
  const rows = ['`.keras`', 'SavedModel'].map((title, i) => [
    title,
    ...[times[i], loads[i].loading, loads[i].toResult].map(duration),
  ]);
  return {
    table: table(['MobileNetV2 from', 'A run', 'Loading', 'To the first result'], rows),
    verdicts: [
      ['Running MobileNetV2', verdict('within 5% of its SavedModel', times[0] <= 1.05 * times[1])],
      ['Loading MobileNetV2', verdict('sooner than its SavedModel', loads[0].loading < loads[1].loading)],
    ],
  };
}

/** @param {Engine} cold @returns {Promise<Part>} */
async function peakOfLoading(cold) {
  const path = `${networkPath('ResNet50')}.keras`;
  const [{ size }, [{ peakLoading, peakToResult }]] = [statSync(path), await starts(cold, [path], 1)];
  const rows = Object.entries({ Loading: peakLoading, 'To the first result': peakToResult }).map(([title, peak]) => [
    title,
    byteSize(peak),
    `${figure(peak / size)}×`,
  ]);
  return {
    table: table([`ResNet50 from \`.keras\`, ${byteSize(size)}`, "The process's peak grows by", 'Of the file'], rows),
    verdicts: [['Loading ResNet50', verdict('under 2.5× its weights', peakLoading < 2.5 * size)]],
  };
}

/**
 * @param {string} heading @param {Entry[]} entries @param {[string, number[]][]} results
 * @returns {{ table: string, leads: number[] }}
 */
function leadsOver(heading, entries, results) {
  const leads = results.map(([, [ours, ...theirs]]) => Math.min(...theirs) / ours);
  const shown = (/** @type {number} */ time) => (Number.isFinite(time) ? duration(time) : 'cannot');
  const rows = results.map(([title, times], i) => [
    title,
    ...times.map(shown),
    Number.isFinite(leads[i]) ? `${figure(leads[i])}×` : '',
  ]);
  return {
    table: table([heading, ...entries.map(({ title }) => title), 'Lead'], rows),
    leads: leads.filter(Number.isFinite),
  };
}

/** @param {Engine} engine @param {Entry[]} entries @param {(name: string) => boolean} wants @param {number} rounds @returns {Promise<Part>} */
async function layersModels(engine, entries, wants, rounds) {
  const folder = process.env.LAYERS_MODELS;
  const sides = entries.filter(({ id }) => id !== 'tfjs-cpu');
  /** @type {[string, number[]][]} */
  const results = [];
  for (const name of folder ? readdirSync(folder).filter(wants) : []) {
    results.push([
      name,
      await raceRuns(
        engine,
        sides.map((entry) => [entry, join(folder ?? '', name, 'model.json')]),
        rounds,
      ),
    ]);
  }
  const { table: rows, leads } = leadsOver('Layers model', sides, results);
  const mean = leads.length > 0 ? geometricMean(leads) : undefined;
  return {
    table: paragraphs(rows, mean ? `The geometric mean of the leads is ${figure(mean)}×.` : ''),
    verdicts: [['Layers models in LAYERS_MODELS', verdict('2× on average', mean === undefined ? mean : mean >= 2)]],
  };
}

/** @param {Engine} engine @param {Entry[]} entries @param {(name: string) => boolean} wants @param {number} rounds @returns {Promise<Part>} */
async function epochs(engine, entries, wants, rounds) {
  const peers = entries.filter((entry) => entry !== OURS);
  /** @type {[string, number[]][]} */
  const results = [];
  for (const [name, { title, samples }] of Object.entries(NETWORKS).filter(([name]) => wants(name))) {
    // TensorFlow.js's cpu backend is the slower by far, so it races only where its wasm backend cannot.
    for (const peer of peers.length > 0 ? peers : [undefined]) {
      const sides = [OURS, ...(peer ? [peer] : [])].map((entry) => /** @type {[Entry, string]} */ ([entry, name]));
      const { times } = await race(engine, 'fitting', sides, rounds);
      if (!times.every(Number.isFinite)) continue;
      results.push([`${title}; ${samples} samples${peer ? `; against ${peer.title}` : ''}`, times]);
      break;
    }
  }
  const columns = [OURS, ...peers.slice(0, 1).map((peer) => ({ ...peer, title: 'TensorFlow.js' }))];
  const { table: rows, leads } = leadsOver('An epoch of `fit`', columns, results);
  return {
    table: rows,
    verdicts: [['An epoch of fit', verdict('3× on each', leads.length > 0 ? Math.min(...leads) >= 3 : undefined)]],
  };
}

/** @type {import('../lib/suite.js').Suite} */
export async function run({ wants, peers, rounds = 9 }) {
  const entries = chooseContenders(CONTENDERS, peers);
  const [engine, cold] = [await startNode(['--no-liftoff'], entries), await startNode([], entries)];
  announce(`Timing Keras models in ${engine.title}`);
  const parts = [
    ...(wants('MobileNetV2') ? [await againstSavedModel(engine, cold, rounds)] : []),
    ...(wants('ResNet50') ? [await peakOfLoading(cold)] : []),
    await layersModels(engine, entries, wants, rounds),
    await epochs(engine, entries, wants, Math.ceil(rounds / 3)),
  ];
  return {
    page: 'keras.md',
    sections: {
      keras: paragraphs(...parts.map((part) => part.table), `${engine.title}. ${describeSetUp(entries.slice(0, 2))}`),
    },
    details: table(
      ['Work', 'Target'],
      parts.flatMap(({ verdicts }) => verdicts),
    ),
  };
}
