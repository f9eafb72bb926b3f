// The Model view's results: outputs, the smaller model's cost, layers and signatures.
import type { ModelPort, ModelSignature } from 'tensorcast';
import { type Child, figures, h, scrollable } from '../ui/dom.js';
import { formatBytes, formatCount, formatNumber, formatPercent, formatShape, formatSnr } from '../ui/format.js';
import { table } from '../ui/table.js';
import { warningList } from '../ui/warnings.js';
import type { Layer, Output, Smaller } from './protocol.js';

/** A model may have hundreds of outputs. */
const MOST_FIGURES = 7;

const formatTime = (milliseconds: number) => `${milliseconds.toFixed(milliseconds < 10 ? 3 : 1)} ms`;
const formatScore = (score: number) => `${(100 * score).toFixed(1)}%`;

function scoreTable({ name, scores = [] }: Output, format: string | undefined): HTMLElement {
  const best = Math.max(...scores.map(({ value }) => value));
  const columns = scores.some(({ smaller }) => smaller !== undefined) ? ['Original', format] : ['Score'];
  const cell = (score: number) => {
    const bar = h('span', { class: 'bar' });
    bar.style.width = `${100 * score}%`;
    return h('td', {}, h('div', {}, h('span', { class: 'track' }, bar), formatScore(score)));
  };
  const rows = scores.map(({ index, value, smaller }) =>
    h(
      'tr',
      { class: value === best ? 'best' : undefined },
      h('th', { scope: 'row' }, String(index)),
      cell(value),
      smaller !== undefined && cell(smaller),
    ),
  );
  const head = h('tr', {}, ...['Class', ...columns].map((heading) => h('th', { scope: 'col' }, heading)));
  return h('table', { class: 'scores', 'aria-label': name }, h('thead', {}, head), h('tbody', {}, ...rows));
}

export function outputsPanel(outputs: Output[], format: string | undefined): Child[] {
  if (outputs.length === 0) return [h('p', { class: 'muted' }, 'It ran, and has no outputs.')];
  return outputs.map((output) =>
    h(
      'div',
      {},
      h('p', { class: 'caption' }, h('b', {}, output.name), `: ${output.dtype} ${formatShape(output.shape)}`),
      output.scores ? scoreTable(output, format) : scrollable(output.name, { class: 'values' }, output.text),
    ),
  );
}

export function smallerPanel({ inputBytes, outputBytes, warnings }: Smaller, outputs: Output[]): Child[] {
  const size = {
    label: 'Size',
    value: formatBytes(outputBytes),
    detail: `${formatPercent(outputBytes / inputBytes)} of ${formatBytes(inputBytes)}`,
  };
  const snrOf = ({ error }: Output) => (typeof error === 'object' ? error.snrDb : -Number.MAX_VALUE);
  const worstFirst = outputs.filter(({ error }) => error).sort((a, b) => snrOf(a) - snrOf(b) || 0);
  const errors = worstFirst.slice(0, MOST_FIGURES).map(({ name, error = '' }) => ({
    label: `Signal to noise of ${name}`,
    value: typeof error === 'string' ? error : formatSnr(error),
    detail:
      typeof error === 'string'
        ? ''
        : `max error ${formatNumber(error.maxAbsError, 3)}${error.nonFinite ? `; ${formatCount(error.nonFinite)} not finite` : ''}`,
  }));
  const scope = worstFirst.length > MOST_FIGURES ? `The ${MOST_FIGURES} worst outputs, for` : 'The error is for';
  return [
    figures([size, ...errors]),
    errors.length > 0 && h('p', { class: 'caption' }, `${scope} the input above. Higher is better.`),
    warningList(warnings),
  ];
}

export function layersPanel(layers: Layer[]): Child[] {
  const total = layers.reduce((sum, { milliseconds }) => sum + milliseconds, 0);
  const rows = layers.map(({ name, ops, dtype, shape, milliseconds }) => ({
    name,
    remark: ops,
    cells: [dtype, formatShape(shape), formatTime(milliseconds)],
  }));
  return [
    h('h2', {}, `${formatCount(layers.length)} ${layers.length === 1 ? 'layer' : 'layers'} in ${formatTime(total)}`),
    h('p', { class: 'caption' }, 'Ops that run as one step share a row. Times are averages, in this browser.'),
    table('Layers', ['Layer', 'Dtype', 'Shape', 'Time'], rows),
  ];
}

export function signaturesPanel(signatures: Map<string, ModelSignature>): Child[] {
  const rows = [...signatures].flatMap(([signature, { inputs, outputs }]) => {
    const rowsOf = (side: string, ports: readonly ModelPort[]) =>
      ports.map(({ name, dtype, shape }) => ({
        name,
        remark: signature ? `${side} of ${signature}` : side,
        cells: [dtype, formatShape(shape)],
      }));
    return [...rowsOf('input', inputs), ...rowsOf('output', outputs)];
  });
  const title = signatures.has('')
    ? 'Inputs and outputs'
    : signatures.size === 1
      ? 'Signature'
      : `${signatures.size} signatures`;
  return [h('h2', {}, title), table('Signatures', ['Name', 'Dtype', 'Shape'], rows)];
}
