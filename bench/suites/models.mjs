import { announce, stop } from '../../scripts/lib/shell.mjs';
import { drawChart } from '../lib/chart.mjs';
import { paragraphs } from '../lib/format.mjs';
import { GRAPH_MODELS, KERAS_MODELS, prepareModels } from '../models/prepare.mjs';
import { PRODUCT, prepareProduct } from '../models/product.mjs';
import { crowdedContender, modelContenders, peakContender, raceModels } from '../models/race.mjs';
import { heapTable, peakTable, progressLine, runTables, startTable } from '../models/report.mjs';
import { crowdingVerdict, targetTable } from '../models/targets.mjs';
import { chooseContenders, chooseEngines, describeSetUp } from '../race/engines.mjs';
import { startNode } from '../race/node.mjs';
import { lead } from '../race/report.mjs';

/** Those that are also run on too many threads: one of short steps, and one of long ones. */
const CROWDED = ['facemesh', 'MobileNetV2'];

/** @type {import('../lib/suite.js').Suite} */
export async function run({ wants, peers, engines, rounds = 11 }) {
  const all = [...GRAPH_MODELS, ...KERAS_MODELS];
  const models = all.filter(wants);
  if (models.length === 0) stop(`No model matches. They are: ${all.join(', ')}.`);
  const entries = chooseContenders(modelContenders, peers);
  prepareModels(models);
  await prepareProduct();
  const aside = { started: [], rounds, onResult() {} };
  const runs = [];
  const peaks = [];
  for (const { name, start } of chooseEngines(engines, ['node', 'current-node', 'chromium'])) {
    announce(`Racing models in ${name}`);
    /** @param {import('../models/race.mjs').ModelResult} result */
    const onResult = (result) => {
      console.error(progressLine(result, entries));
      if ('tensorcast' in result.problems || 'threads' in result.problems) process.exitCode = 1;
    };
    // Starts take most of the time, and differ little between the two Nodes.
    const started = name === 'current-node' && !engines ? [] : models;
    runs.push(await raceModels(start, { entries, models, started, rounds, onResult }));
    peaks.push(await raceModels(start, { ...aside, entries: [entries[0], peakContender], models: [PRODUCT] }));
  }
  const crowded = await raceModels(startNode, {
    ...aside,
    entries: [entries[0], crowdedContender],
    models: entries.some(({ id }) => id === 'threads') ? CROWDED.filter(wants) : [],
  });
  const series = runs.map(({ title, results }) => ({
    title,
    ratios: results.map((result) => lead(result, entries)?.ratio ?? 1),
  }));
  return {
    sections: {
      models: paragraphs(runTables(runs, entries), describeSetUp(entries)),
      start: startTable(runs, entries),
      peak: peakTable(peaks),
      heap: heapTable(runs[0]),
    },
    details: paragraphs(targetTable(runs, entries), crowdingVerdict(CROWDED, crowded)),
    charts: { models: drawChart(models, series) },
  };
}
