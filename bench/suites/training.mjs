// One step of training, against the peers that can take it.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { announce, stop } from '../../scripts/lib/shell.mjs';
import { duration, figure, paragraphs, table, verdict } from '../lib/format.mjs';
import { timeInTurns } from '../lib/timing.mjs';
import { peersFolder } from '../race/contenders.mjs';
import { chooseContenders, chooseEngines, describeSetUp } from '../race/engines.mjs';
import { NETWORKS } from '../training/networks.mjs';

/**
 * @typedef {import('../race/contenders.mjs').Entry} Entry
 * @typedef {{ network: keyof typeof NETWORKS, optimizer: 'SGD' | 'Adam' }} Work
 */

const TARGET = 1.5;
/** How far a library's first losses may be from ours. Each puts Adam's epsilon in a place of its own. */
const TOLERANCE = 5e-3;

/** @param {string} path */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const WASM = { library: '@tensorflow/tfjs-backend-wasm', files: ['dist/tfjs-backend-wasm-simd.wasm'] };

/** @type {Entry[]} */
const CONTENDERS = [
  { id: 'tensorcast', title: 'tensorcast', module: here('../training/tensorcast.mjs') },
  { id: 'eager', title: 'Without `function`', module: here('../training/eager.mjs') },
  { id: 'tfjs', title: 'TensorFlow.js wasm', module: here('../peers/tfjs-training.mjs'), ...WASM },
  { id: 'tfjs-cpu', title: 'TensorFlow.js cpu', module: here('../peers/tfjs-cpu-training.mjs'), ...WASM },
  { id: 'jax', title: 'jax-js', module: here('../peers/jax-training.mjs'), library: '@jax-js/jax' },
];

/** @type {Work[]} */
const WORKS = /** @type {Work['network'][]} */ (Object.keys(NETWORKS)).flatMap((network) => [
  { network, optimizer: 'SGD' },
  { network, optimizer: 'Adam' },
]);

/** Bundles the gradients of TensorFlow.js, which Node cannot import, and leaves the packages themselves. @param {Entry} entry */
async function importable(entry) {
  if (entry.library !== WASM.library) return entry;
  const module = join(peersFolder, `node_modules/.cache/${entry.id}.mjs`);
  /** @type {import('esbuild').Plugin} */
  const packages = {
    name: 'packages',
    setup: ({ onResolve }) => onResolve({ filter: /^(@tensorflow\/)?[\w-]+$/ }, () => ({ external: true })),
  };
  await build({ entryPoints: [entry.module], outfile: module, bundle: true, format: 'esm', plugins: [packages] });
  return { ...entry, module };
}

/** The nanoseconds a step of those that can take it. @param {import('../race/race.mjs').Engine} engine @param {Entry[]} entries @param {Work} work @param {number} rounds */
async function race(engine, entries, { network, optimizer }, rounds) {
  const places = await Promise.all(entries.map(async (entry) => ({ ...entry, ...(await engine.open(entry)) })));
  try {
    const able = [];
    /** @type {number[] | undefined} */
    let expected;
    for (const place of places) {
      /** @type {{ losses?: number[], refusal?: string }} */
      const { losses, refusal } = await place.send('prepareStep', place.url, network, optimizer);
      expected ??= losses ?? stop(`tensorcast cannot train ${network}: ${refusal}`);
      if (losses && expected.every((loss, i) => Math.abs(loss - losses[i]) <= TOLERANCE)) able.push(place);
      else console.error(`${place.title}, ${network}: ${refusal ?? `the losses are ${losses}, not ${expected}`}`);
    }
    const samplers = able.map((place) => () => place.send('sampleStep'));
    const times = await timeInTurns(samplers, { rounds, budgetMs: 500 });
    return new Map(able.map(({ id }, i) => [id, times[i]]));
  } finally {
    for (const place of places) await place.close();
  }
}

/** @param {Entry[]} entries @param {Map<string, number>} times */
function cellsOf(entries, times) {
  const timeOf = (/** @type {{ id: string }} */ { id }) => times.get(id) ?? Number.POSITIVE_INFINITY;
  const ratio = Math.min(...entries.filter(({ library }) => library).map(timeOf)) / timeOf({ id: 'tensorcast' });
  const lead = Number.isFinite(ratio) ? [`${figure(ratio)}×`, verdict(`${TARGET}×`, ratio >= TARGET)] : ['', ''];
  return [...entries.map((entry) => (times.has(entry.id) ? duration(timeOf(entry)) : 'cannot')), ...lead];
}

/** @type {import('../lib/suite.js').Suite} */
export async function run({ wants, peers, engines, rounds = 11 }) {
  const entries = await Promise.all(chooseContenders(CONTENDERS, peers).map(importable));
  const rows = [];
  for (const { name, start } of chooseEngines(engines)) {
    announce(`Racing training steps in ${name}`);
    const engine = await start(['--no-liftoff'], entries);
    try {
      for (const work of WORKS.filter(({ network }) => wants(network))) {
        const times = await race(engine, entries, work, rounds);
        rows.push([engine.title, NETWORKS[work.network].title, work.optimizer, ...cellsOf(entries, times)]);
      }
    } finally {
      await engine.close();
    }
  }
  const header = ['Engine', 'Network', 'Optimizer', ...entries.map(({ title }) => title), 'Lead'];
  const setUp = describeSetUp([...new Map(entries.map((entry) => [entry.library, entry])).values()]);
  if (rows.length === 0) return { sections: { training: '' } };
  const figures = rows.map((row) => row.slice(0, -1));
  const verdicts = rows.map((row) => [...row.slice(0, 3), ...row.slice(-1)]);
  return {
    sections: { training: paragraphs(table(header, figures), setUp) },
    details: table([...header.slice(0, 3), 'Target'], verdicts),
  };
}
