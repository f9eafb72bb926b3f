// The model race's results as text.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { byteSize, duration, figure, paragraphs, table } from '../lib/format.mjs';
import { geometricMean } from '../lib/timing.mjs';
import { lead } from '../race/report.mjs';
import { GRAPH_MODELS, modelsFolder } from './prepare.mjs';
import { MULTIPLY_ADDS } from './product.mjs';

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

/** @param {ModelResult} result @param {Entry[]} entries */
export function progressLine(result, entries) {
  const timed = entries.filter(({ id }) => id in result.times).map(({ id }) => `${id} ${cell(result.times, id)}`);
  const problems = Object.entries(result.problems).map(([id, problem]) => `\n    ${id} gave ${problem}`);
  return (
    [
      result.model.padEnd(18),
      ...timed,
      times(lead(result, entries)?.ratio),
      ...('tensorcast' in result.starts
        ? [`start ${cell(result.starts, 'tensorcast')} ${times(lead({ times: result.starts }, entries)?.ratio)}`]
        : []),
    ].join('  ') + problems.join('')
  );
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
    const mean = geometricMean(
      run.results.filter(isGraphModel).map((result) => lead(result, entries)?.ratio ?? Number.NaN),
    );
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
      .map(({ model, starts }) => [
        model,
        title,
        ...single.map(({ id }) => cell(starts, id)),
        times(lead({ times: starts }, entries)?.ratio),
      ]),
  );
  return table(['Model', 'Engine', ...single.map(({ title }) => title), 'Lead'], rows);
}

/** @param {string} model @returns {{ weightBytes: number, activationBytes: number }} */
export const needsOf = (model) => JSON.parse(readFileSync(join(modelsFolder, model, 'case.json'), 'utf8'));

/** @param {Run} run */
export function heapTable({ results }) {
  const rows = results.map(({ model, peakBytes = 0 }) => {
    const { weightBytes, activationBytes } = needsOf(model);
    return [model, ...[weightBytes, activationBytes, peakBytes].map(byteSize)];
  });
  return table(['Model', 'float32 weights', 'Most activations alive, op by op', 'Peak heap'], rows);
}

/** @param {Run[]} runs each with one result, for the product */
export function peakTable(runs) {
  /** @param {number} nanoseconds */
  const rate = (nanoseconds) => figure(MULTIPLY_ADDS / nanoseconds);
  const rows = runs.map(({ title, results: [{ times }] }) => [
    title,
    rate(times.peak),
    rate(times.tensorcast),
    `${Math.round((100 * times.peak) / times.tensorcast)}%`,
  ]);
  return table(['Billions of multiply-adds a second', 'Peak', 'A dense layer', 'Share'], rows);
}
