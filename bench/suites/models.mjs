import { announce, stop } from '../../scripts/lib/shell.mjs';
import { drawChart } from '../lib/chart.mjs';
import { paragraphs } from '../lib/format.mjs';
import { GRAPH_MODELS, KERAS_MODELS, prepareModels } from '../models/prepare.mjs';
import { modelContenders, raceModels } from '../models/race.mjs';
import { heapTable, progressLine, runTables, startTable, targetTable } from '../models/report.mjs';
import { chooseContenders, chooseEngines, describeSetUp } from '../race/engines.mjs';
import { lead } from '../race/report.mjs';

/** A small, a middling and a Keras model. */
const STARTED = ['blazeface', 'movenet-lightning', 'MobileNetV2'];

/** @type {import('../lib/suite.js').Suite} */
export async function run({ wants, peers, engines, rounds = 11 }) {
  const all = [...GRAPH_MODELS, ...KERAS_MODELS];
  const models = all.filter(wants);
  if (models.length === 0) stop(`No model matches. They are: ${all.join(', ')}.`);
  const entries = chooseContenders(modelContenders, peers);
  prepareModels(models);
  const runs = [];
  for (const { name, start } of chooseEngines(engines)) {
    announce(`Racing models in ${name}`);
    /** @param {import('../models/race.mjs').ModelResult} result */
    const onResult = (result) => {
      console.error(progressLine(result, entries));
      if ('tensorcast' in result.problems || 'threads' in result.problems) process.exitCode = 1;
    };
    runs.push(await raceModels(start, { entries, models, started: STARTED, rounds, onResult }));
  }
  const series = runs.map(({ title, results }) => ({
    title,
    ratios: results.map((result) => lead(result, entries)?.ratio ?? 1),
  }));
  return {
    sections: {
      models: paragraphs(runTables(runs, entries), describeSetUp(entries)),
      start: startTable(runs, entries),
      heap: heapTable(runs[0]),
    },
    details: targetTable(runs, entries),
    charts: { models: drawChart(models, series) },
  };
}
