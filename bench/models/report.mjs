// The model race's results as text.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { byteSize, duration, figure, paragraphs, table, verdict } from '../lib/format.mjs';
import { lead } from '../race/report.mjs';
import { GRAPH_MODELS, modelsFolder } from './prepare.mjs';

/**
 * @typedef {import('./race.mjs').ModelResult} ModelResult
 * @typedef {import('../race/contenders.mjs').Entry} Entry
 * @typedef {{ title: string, results: ModelResult[] }} Run the race in one engine
 */

/** @param {number | undefined} ratio */
const times = (ratio) => (ratio ? `${figure(ratio)}×` : '');

/** @param {Record<string, number>} nanoseconds @param {string} id */
const cell = (nanoseconds, id) => (id in nanoseconds ? duration(nanoseconds[id]) : '');

/** @param {ModelResult} result */
const isGraphModel = ({ model }) => GRAPH_MODELS.includes(model);

/** @param {Run} run @param {Entry[]} entries @returns {number} over the graph models */
function meanLead({ results }, entries) {
  const leads = results.filter(isGraphModel).map((result) => lead(result, entries));
  return leads.reduce((product, ahead) => product * (ahead?.ratio ?? Number.NaN), 1) ** (1 / leads.length);
}

/** @param {ModelResult} result @param {Entry[]} entries */
export function progressLine(result, entries) {
  const timed = entries.filter(({ id }) => id in result.times).map(({ id }) => `${id} ${cell(result.times, id)}`);
  const problems = Object.entries(result.problems).map(([id, problem]) => `\n    ${id} gave ${problem}`);
  return [result.model.padEnd(18), ...timed, times(lead(result, entries)?.ratio)].join('  ') + problems.join('');
}

/** @param {Run[]} runs @param {Entry[]} entries */
export function runTables(runs, entries) {
  const single = entries.filter(({ id }) => id !== 'threads');
  const tables = runs.map((run) => {
    const rows = run.results.map((result) => [
      result.model,
      ...single.map(({ id }) => cell(result.times, id) + (id in result.problems ? ', wrong' : '')),
      times(lead(result, entries)?.ratio),
      cell(result.times, 'threads'),
      times(result.times.tensorcast / result.times.threads),
    ]);
    const mean = meanLead(run, entries);
    return paragraphs(
      table([run.title, ...single.map(({ title }) => title), 'Lead', 'Two threads', 'Gain'], rows),
      mean ? `Geometric mean of the lead on the TensorFlow.js models: ${times(mean)}.` : '',
    );
  });
  return paragraphs(...tables);
}

/** @param {Run[]} runs @param {Entry[]} entries */
export function startTable(runs, entries) {
  const single = entries.filter(({ id }) => id !== 'threads');
  const rows = runs.flatMap(({ title, results }) =>
    results
      .filter(({ starts }) => 'tensorcast' in starts)
      .map(({ model, starts }) => [model, title, ...single.map(({ id }) => cell(starts, id))]),
  );
  return table(['Model', 'Engine', ...single.map(({ title }) => title)], rows);
}

/** @param {string} model @returns {{ weightBytes: number, activationBytes: number }} */
const needsOf = (model) => JSON.parse(readFileSync(join(modelsFolder, model, 'case.json'), 'utf8'));

/** @param {Run} run */
export function heapTable({ results }) {
  const rows = results.map(({ model, peakBytes = 0 }) => {
    const { weightBytes, activationBytes } = needsOf(model);
    return [model, ...[weightBytes, activationBytes, peakBytes].map(byteSize)];
  });
  return table(['Model', 'float32 weights', 'Most activations alive, op by op', 'Peak heap'], rows);
}

/** @param {Run[]} runs @param {Entry[]} entries */
export function targetTable(runs, entries) {
  /** @param {string} target @param {Run} run @param {(result: ModelResult) => boolean} misses */
  const forEach = (target, { results }, misses) => {
    const missed = results.filter(misses).map(({ model }) => model);
    return `${verdict(target, missed.length === 0)} ${missed.join(', ')}`;
  };
  const rows = runs.flatMap((run) =>
    [
      ...(run.results.some(isGraphModel) ? [verdict('A mean lead of 1.25×', meanLead(run, entries) >= 1.25)] : []),
      forEach('None slower', run, (result) => (lead(result, entries)?.ratio ?? 1) < 1),
      forEach('First to a result', run, ({ starts }) => (lead({ times: starts }, entries)?.ratio ?? 1) < 1),
      forEach(
        '1.6× on two threads',
        run,
        ({ times }) => times.tensorcast > 1e7 && times.tensorcast < 1.6 * times.threads,
      ),
      forEach('Heap within 1.3× weights and activations', run, ({ model, peakBytes = 0 }) => {
        const { weightBytes, activationBytes } = needsOf(model);
        return peakBytes > 1.3 * weightBytes + activationBytes;
      }),
    ].map((text) => [run.title, text]),
  );
  return table(['Engine', 'Target'], rows);
}
