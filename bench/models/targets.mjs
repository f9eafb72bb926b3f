// The model race's targets. One is judged only if all that it is about was measured.
import { figure, table, verdict } from '../lib/format.mjs';
import { geometricMean } from '../lib/timing.mjs';
import { lead } from '../race/report.mjs';
import { GRAPH_MODELS, KERAS_MODELS } from './prepare.mjs';
import { needsOf } from './report.mjs';

/**
 * @typedef {import('./race.mjs').ModelResult} ModelResult
 * @typedef {object} Target
 * @property {string} title
 * @property {string[]} models
 * @property {(result: ModelResult) => number | undefined} ratioOf
 * @property {number} least
 * @property {boolean} [onAverage] whether the geometric mean is judged, and not each model
 */

const ALL = [...GRAPH_MODELS, ...KERAS_MODELS];

/** @param {ModelResult} result @returns {number | undefined} the heap that it may take, over what it took */
function heapRoom({ model, peakBytes }) {
  const { weightBytes, activationBytes } = needsOf(model);
  return peakBytes && (1.3 * weightBytes + activationBytes) / peakBytes;
}

/** @param {string} engine @param {import('../race/contenders.mjs').Entry[]} entries @returns {Target[]} */
function targetsIn(engine, entries) {
  // Where the engine has relaxed SIMD, the peers gain from it too.
  const [mean, vision, others] = engine.startsWith('Node 20.') ? [1.75, 1.3, 1.35] : [1.7, 1.2, 1.25];
  /** @param {ModelResult} result */
  const ratioOf = (result) => lead(result, entries)?.ratio;
  return [
    { title: 'Mean lead on the vision models', models: GRAPH_MODELS, ratioOf, least: mean, onAverage: true },
    { title: 'Least lead on the vision models', models: GRAPH_MODELS, ratioOf, least: vision },
    { title: 'Least lead on the Keras models', models: KERAS_MODELS, ratioOf, least: others },
    {
      title: 'Least lead to the first result',
      models: ALL,
      ratioOf: ({ starts }) => lead({ times: starts }, entries)?.ratio,
      least: 1.1,
    },
    {
      title: 'Mean gain from two threads',
      models: ALL,
      ratioOf: ({ times }) => times.tensorcast / times.threads,
      least: 1.65,
      onAverage: true,
    },
    { title: 'Least room under 1.3× the weights, and the activations', models: ALL, ratioOf: heapRoom, least: 1 },
  ];
}

/** @param {Target} target @param {ModelResult[]} results @returns {string[]} the figure, the verdict, and who missed */
export function judge({ models, ratioOf, least, onAverage }, results) {
  const ratios = models.map((model) => {
    const result = results.find((each) => each.model === model);
    return (result && ratioOf(result)) || Number.NaN;
  });
  const missed = onAverage ? [] : models.filter((_, i) => ratios[i] < least);
  const reached = onAverage ? geometricMean(ratios) : Math.min(...ratios);
  const isJudged = missed.length > 0 || !Number.isNaN(reached);
  return [
    Number.isNaN(reached) ? '' : `${figure(reached)}×`,
    verdict(`${least}×`, isJudged ? reached >= least : undefined),
    missed.join(', '),
  ];
}

/** @param {import('./report.mjs').Run[]} runs @param {import('../race/contenders.mjs').Entry[]} entries */
export function targetTable(runs, entries) {
  const rows = runs.flatMap(({ title, results }) =>
    targetsIn(title, entries).map((target) => [title, target.title, ...judge(target, results)]),
  );
  return table(['Engine', 'Measure', 'Reached', 'Target', 'Missed by'], rows);
}

/** @param {string[]} models @param {import('./report.mjs').Run} run */
export function crowdingVerdict(models, { results }) {
  /** @param {ModelResult} result */
  const ratioOf = ({ times }) => times.tensorcast / times.crowded;
  const title = 'Least speed on four threads for each core, against one thread';
  return `${title}: ${judge({ title, models, ratioOf, least: 1 }, results).join(' ').trim()}`;
}
