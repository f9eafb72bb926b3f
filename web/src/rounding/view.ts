// Rounding to nearest beside stochastic rounding, for one value and for a running sum.
import * as tf from 'tensorcast/core';
import { parseNumber, parseSeed } from '../text/tensor.js';
import { Chart } from '../ui/chart.js';
import { figures, fill, h, page } from '../ui/dom.js';
import { liveForm, restoreFields, selectField, textField, valuesOf } from '../ui/form.js';
import { formatCount, formatExact, formatNumber } from '../ui/format.js';
import { snippet } from '../ui/snippet.js';
import type { CreateView } from '../view.js';
import { draw, endOf, inRange, outcomesOf, runningSums, type Setup } from './experiments.js';
import { drawsPanel, neighboursPanel } from './panels.js';
import { TrainingPanel } from './training/panel.js';

const INTEGER_TARGETS = ['int4', 'uint4', 'int8', 'uint8', 'int16', 'uint16', 'int32', 'uint32'];
const FLOAT_TARGETS = tf.numericDTypes.filter((dtype) => tf.dtypeInfo(dtype).kind === 'float' && dtype !== 'float64');

const countChoices = (...counts: number[]) => counts.map((count) => [String(count), formatCount(count)] as const);

/** A total is never padded with zeros that it does not have. */
function formatTotal(total: number): string {
  const size = Math.abs(total);
  return size >= 1e6 && size < 1e9 ? total.toFixed(0) : formatNumber(total);
}

/** A stochastic sum may rest for a while, but it does not stall. */
function describeEnd(totals: number[], setup: Setup, canStall: boolean): string {
  const end = endOf(totals, setup);
  if (!end || (end.how === 'stall' && !canStall)) return '';
  const when = `after ${formatCount(end.after)} ${end.after === 1 ? 'addition' : 'additions'}`;
  if (end.how === 'stall') return end.after ? `stalls ${when}` : 'stalls from the start';
  if (end.how === 'overflow') return `overflows ${when}`;
  const limit = `the ${setup.value > 0 ? 'largest' : 'lowest'} ${setup.target}`;
  return end.after ? `reaches ${limit} ${when}` : `stays at ${limit}`;
}

export const createView: CreateView = ({ changed }) => {
  const value = textField('value', 'Value', '0.3');
  const source = selectField('source', 'Held as', 'float32', ['float32', 'float64']);
  const target = selectField('target', 'Target dtype', 'bfloat16', [
    { group: 'Floats', choices: FLOAT_TARGETS },
    { group: 'Integers', choices: INTEGER_TARGETS },
  ]);
  const seed = textField('seed', 'Seed', '1');
  const draws = selectField('draws', 'Draws', '10000', countChoices(10, 100, 1000, 10_000, 100_000));
  const steps = selectField('steps', 'Additions', '1000', countChoices(20, 100, 1000, 10_000));
  const fields = [value, source, target, seed, draws, steps];

  const neighbours = h('section', { id: 'neighbours', class: 'card' });
  const histogram = h('section', { id: 'histogram', class: 'card' });
  const totals = h('div');
  const chart = new Chart('Additions', [
    { label: 'Exact', color: '--muted', style: 'dashed' },
    { label: 'Nearest', color: '--warm' },
    { label: 'Stochastic', color: '--accent' },
  ]);
  const training = new TrainingPanel();
  const results = h(
    'div',
    { class: 'stack' },
    h('div', { class: 'pair' }, neighbours, histogram),
    h('section', { id: 'sum', class: 'card' }, h('h2', {}, 'A running sum'), totals, chart.element),
    training.element,
  );

  function showSums(setup: Setup, count: number) {
    const { exact, nearest, stochastic } = runningSums(setup, count);
    const entries = [
      {
        label: 'Exact',
        value: formatTotal(exact[count]),
        detail: inRange(exact[count], setup.target) ? '' : `beyond the range of ${setup.target}`,
      },
      {
        label: 'Nearest',
        value: formatTotal(nearest[count]),
        detail: describeEnd(nearest, setup, true),
      },
      { label: 'Stochastic', value: formatTotal(stochastic[count]), detail: describeEnd(stochastic, setup, false) },
    ];
    const lede = `${formatExact(setup.value)} is added ${formatCount(count)} times, and the total is rounded to ${setup.target} after each addition.`;
    fill(totals, h('p', { class: 'muted' }, lede), figures(entries));
    const ends = entries.map((entry) => `${entry.label} ends at ${entry.value}.`).join(' ');
    chart.show(`Running sums. ${ends}`, [...exact.keys()], exact, nearest, stochastic);
  }

  function update() {
    const typed = { value: value.read(parseNumber), seed: seed.read(parseSeed) };
    results.hidden = typed.value === undefined || typed.seed === undefined;
    if (results.hidden) return;
    const setup = { ...typed, typed: value.value, source: source.value, target: target.value } as Setup;
    const outcomes = outcomesOf(setup);
    fill(neighbours, ...neighboursPanel(setup, outcomes));
    fill(
      histogram,
      ...drawsPanel(outcomes, draw(setup, Number(draws.value))),
      snippet(
        [`const x = tf.fill([${draws.value}], ${formatExact(setup.value)}, '${setup.source}');`],
        `tf.stochasticCast(x, '${setup.target}', { seed: ${setup.seed} })`,
      ),
    );
    showSums(setup, Number(steps.value));
    training.useSeed(setup.seed);
  }

  function edited() {
    update();
    changed();
  }

  return {
    element: page(
      'Where does a value go when it does not fit?',
      'Rounding to nearest makes the same error every time. Stochastic rounding makes errors that cancel.',
      liveForm('card settings', edited, ...fields.map((field) => field.element)),
      results,
    ),
    fields: () => valuesOf(fields),
    restore(values) {
      const unusable = restoreFields(fields, values);
      update();
      return unusable;
    },
  };
};
