// Integer models: .tflite files against LiteRT.js, and narrow weights against float32.
import { join } from 'node:path';
import * as tf from 'tensorcast';
import { announce } from '../../scripts/lib/shell.mjs';
import { byteSize, figure, paragraphs, table, verdict } from '../lib/format.mjs';
import { GRAPH_MODELS, KERAS_MODELS, modelsFolder, prepareModels } from '../models/prepare.mjs';
import { modelContenders } from '../models/race.mjs';
import { chooseContenders, chooseEngines, describeSetUp } from '../race/engines.mjs';
import { runSeries } from '../tflite/duels.mjs';
import { DENSE_SIDE, denseLayer, describeCase, floatFiles, int8Files, quantized } from '../tflite/prepare.mjs';

/** @typedef {import('../tflite/duels.mjs').Duel} Duel */

/** For each dtype: the dense layer's lead over float32, and the share of ResNet50's memory. */
const NARROW = /** @type {const} */ ([
  { dtype: 'int8', least: 3, mostShare: 0.3 },
  { dtype: 'int4', least: 4, mostShare: 0.18 },
]);

/** The heap that a model holds after a run. @param {string} name */
async function heldBytes(name) {
  const { model: file, shape } = describeCase(name);
  const before = tf.memory().numBytes;
  const model = await tf.loadModel(join(modelsFolder, name, file));
  tf.tidy(() => void model.run(tf.zeros(shape)));
  const held = tf.memory().numBytes - before;
  model.dispose();
  return held;
}

async function measureMemory() {
  const wide = await heldBytes('ResNet50');
  const rows = [['float32', byteSize(wide), '']];
  const verdicts = [];
  for (const { dtype, mostShare } of NARROW) {
    const held = await heldBytes(quantized('ResNet50', dtype));
    rows.push([dtype, byteSize(held), `${figure((100 * held) / wide)}%`]);
    verdicts.push(verdict(`${dtype} ${100 * mostShare}%`, held / wide <= mostShare));
  }
  const heading = "ResNet50's weights";
  return { table: table([heading, 'Heap', 'Share'], rows), verdict: [heading, verdicts.join('; ')] };
}

/** @type {import('../lib/suite.js').Suite} */
export async function run({ wants, engines, rounds = 9 }) {
  const models = [...GRAPH_MODELS, ...KERAS_MODELS].filter(wants);
  const graphModels = GRAPH_MODELS.filter(wants);
  const entries = chooseContenders(modelContenders, ['litert']);
  const [ours, peer] = entries;
  prepareModels(models);
  /** @param {string} title @param {string} name @returns {Duel} */
  const againstPeer = (title, name) => ({
    title,
    sides: [
      { entry: ours, name },
      { entry: peer, name },
    ],
  });
  /** @param {string} title @param {string} name @param {'int8' | 'int4'} dtype @returns {Duel} */
  const againstFloat = (title, name, dtype) => ({
    title,
    sides: [
      { entry: ours, name: quantized(name, dtype) },
      { entry: ours, name },
    ],
  });

  const int8 = int8Files(graphModels).map((name, i) => againstPeer(graphModels[i], name));
  const given = process.env.TFLITE_FILES ? await floatFiles(process.env.TFLITE_FILES) : [];
  const floats = given.filter(({ title }) => wants(title)).map(({ title, name }) => againstPeer(title, name));
  const own = models.map((name) => againstFloat(name, name, 'int8'));
  const dense = wants('dense')
    ? NARROW.map(({ dtype, least }) => ({ ...againstFloat(dtype, denseLayer(), dtype), least }))
    : [];

  const reports = [];
  for (const { name, start } of chooseEngines(engines)) {
    announce(`Timing integer models in ${name}`);
    const inNode = name === 'node';
    /** @type {import('../tflite/duels.mjs').Series[]} */
    const series = [
      { title: 'int8 files', sides: [ours.title, peer.title], duels: int8, leastMean: inNode ? 1.5 : 1.25 },
      { title: 'Float files', sides: [ours.title, peer.title], duels: inNode ? floats : [], leastMean: 1.4 },
      { title: '`quantize --to int8`', sides: ['int8', 'float32'], duels: own, leastMean: inNode ? 1.3 : undefined },
      { title: `Dense ${DENSE_SIDE} × ${DENSE_SIDE}`, sides: ['Narrow', 'float32'], duels: dense },
    ];
    reports.push(...(await runSeries(start, entries, series, rounds)));
  }
  if (wants('ResNet50')) reports.push(await measureMemory());
  return {
    page: 'tflite.md',
    sections: { tflite: paragraphs(...reports.map((report) => report.table), describeSetUp(entries)) },
    details: table(
      ['Work', 'Targets'],
      reports.map((report) => report.verdict),
    ),
  };
}
