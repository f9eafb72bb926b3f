// Shows what a conversion cost.
import type { ConvertedTensor } from 'tensorcast';
import { Chart } from '../ui/chart.js';
import { type Child, figures, fill, h, scrollable } from '../ui/dom.js';
import { Download } from '../ui/download.js';
import { formatBytes, formatCount, formatNumber, formatPercent, formatShape, formatSnr } from '../ui/format.js';
import { MAX_ROWS, type Row, table } from '../ui/table.js';
import { warningList } from '../ui/warnings.js';
import type { Job, Result } from './protocol.js';
import { SAMPLE_CREDIT } from './sample.js';

const HEADINGS = ['Tensor', 'Dtype', 'Shape', 'Size', 'New size', 'Max error', 'RMS error', 'Bias', 'SNR'];

const small = (value: number) => formatNumber(value, 3);

function summary({ tensors, error: total, accuracy }: Result): HTMLElement {
  const [before, after] = (['inputBytes', 'outputBytes'] as const).map((key) =>
    tensors.reduce((sum, row) => sum + row[key], 0),
  );
  const entries = [
    {
      label: 'Size',
      value: formatBytes(after),
      detail: `${formatPercent(before ? after / before : 1)} of ${formatBytes(before)}`,
    },
  ];
  if (accuracy) {
    entries.push({
      label: 'Digits right',
      value: `${accuracy.after} of ${accuracy.images}`,
      detail: `${accuracy.before} before`,
    });
  }
  if (total) {
    entries.push(
      { label: 'Signal to noise', value: formatSnr(total), detail: 'higher is better' },
      { label: 'RMS error', value: small(total.rmse), detail: `max error ${small(total.maxAbsError)}` },
      { label: 'Bias', value: small(total.meanError), detail: 'the mean error' },
    );
  }
  return figures(entries);
}

function remarkOn({ kept, omitted, overflow, error }: ConvertedTensor): string | undefined {
  if (kept) return `${omitted ? 'Left out' : 'Kept'}: ${kept}`;
  if (overflow) return `Overflowed: ${formatCount(overflow)}`;
  return error?.nonFinite ? `Not finite: ${formatCount(error.nonFinite)}` : undefined;
}

function tensorRow(row: ConvertedTensor): Row {
  const { name, from, shape, inputBytes, outputBytes, error } = row;
  const errors = error
    ? [...[error.maxAbsError, error.rmse, error.meanError].map(small), formatSnr(error)]
    : ['–', '–', '–', '–'];
  const cells = [from, formatShape(shape), formatBytes(inputBytes), formatBytes(outputBytes), ...errors];
  return { name, remark: remarkOn(row), cells };
}

function contents({ tensors, metadata }: Result): Child[] {
  const notes = Object.entries(metadata).map(([key, text]) => h('p', {}, h('b', {}, key), ': ', text));
  return [
    h('h2', {}, `${formatCount(tensors.length)} ${tensors.length === 1 ? 'tensor' : 'tensors'}`),
    table('Tensors', HEADINGS, tensors.map(tensorRow)),
    notes.length > 0 &&
      h(
        'details',
        {},
        h('summary', {}, 'Metadata'),
        scrollable('Metadata', { class: 'metadata' }, ...notes.slice(0, MAX_ROWS)),
      ),
  ];
}

export class Report {
  private readonly heading = h('div', { id: 'summary' });
  private readonly chart = new Chart('Error', [{ label: 'Number of values', color: '--accent', style: 'bars' }]);
  private readonly download = new Download();
  private readonly contents = h('section', { id: 'tensors', class: 'card' });
  readonly element = h(
    'div',
    { id: 'report', class: 'stack', hidden: true },
    h('section', { class: 'card' }, this.heading, this.chart.element, this.download.element),
    this.contents,
  );

  show({ file, settings }: Job, result: Result): void {
    const { error, accuracy, histogram } = result;
    fill(
      this.heading,
      h('h2', {}, h('bdi', {}, file.name), ` as ${settings.format}`),
      summary(result),
      !error && h('p', { class: 'muted' }, 'No value was converted. The table says why.'),
      Boolean(error?.nonFinite) &&
        h('p', { class: 'muted' }, 'These figures leave out the values that are not finite.'),
      warningList(result.warnings),
    );
    this.chart.element.hidden = !error?.maxAbsError;
    if (error?.maxAbsError) {
      this.chart.show(
        `Histogram of errors, all within ±${small(error.maxAbsError)}.`,
        histogram.centers,
        histogram.counts,
      );
    }
    this.download.show(result.output, result.command);
    fill(this.contents, ...contents(result), accuracy && h('p', { class: 'caption credit' }, SAMPLE_CREDIT));
    this.element.hidden = false;
  }
}
