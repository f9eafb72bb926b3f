// The Model view's results besides the outputs: the smaller model's cost, layers and signatures.
import type { ModelPort, ModelSignature } from 'tensorcast';
import { type Child, figures, h } from '../ui/dom.js';
import { formatBytes, formatCount, formatNumber, formatShape, formatSnr } from '../ui/format.js';
import { table } from '../ui/table.js';
import { warningList } from '../ui/warnings.js';
import type { Cost, Layer, Output, Run, Smaller } from './protocol.js';

/** A model may have hundreds of outputs. */
const MOST_FIGURES = 7;

const formatTime = (milliseconds: number) => `${milliseconds.toFixed(milliseconds < 10 ? 3 : 1)} ms`;

/** A figure of the smaller model, beside the original's. */
const beside = (label: string, format: (value: number) => string, original: number, smaller: number) => ({
  label,
  value: format(smaller),
  detail: original > 0 ? `${formatNumber((100 * smaller) / original, 3)}% of ${format(original)}` : '',
});

function keptLayers({ kept, layerCount, format }: Smaller): Child {
  if (layerCount === 0) return h('p', { class: 'caption' }, 'It has no float weights to narrow.');
  if (kept.length === 0) return h('p', { class: 'caption' }, `No layer had to stay wider than ${format}.`);
  const rows = kept.map(({ layer, dtype, reason }) => ({ name: layer, remark: reason, cells: [dtype] }));
  const title = `${formatCount(kept.length)} of ${formatCount(layerCount)} layers stayed wider than ${format}`;
  return h(
    'details',
    { id: 'kept' },
    h('summary', {}, title),
    table('Layers that stayed wider', ['Layer', 'Dtype'], rows),
  );
}

export function smallerPanel(smaller: Smaller, { outputs = [], costs = [] }: Partial<Run> = {}): Child[] {
  const { inputBytes, outputBytes, warnings } = smaller;
  const [before, after] = costs as (Cost | undefined)[];
  const sizes = [
    beside('Size', formatBytes, inputBytes, outputBytes),
    ...(before && after
      ? [
          beside('A run', formatTime, before.milliseconds, after.milliseconds),
          beside('Memory', formatBytes, before.heldBytes, after.heldBytes),
        ]
      : []),
  ];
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
    figures([...sizes, ...errors]),
    errors.length > 0 && h('p', { class: 'caption' }, `${scope} the input above. Higher is better.`),
    keptLayers(smaller),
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
