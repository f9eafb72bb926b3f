// Shows what a conversion cost.
import type { Comparison } from 'tensorcast';
import { Chart } from '../ui/chart.js';
import { type Child, figures, fill, h, scrollable } from '../ui/dom.js';
import { formatBytes, formatCount, formatNumber, formatPercent, formatShape } from '../ui/format.js';
import type { Job, Result, TensorRow } from './protocol.js';
import { SAMPLE_CREDIT } from './sample.js';
import { commandLine } from './settings.js';

const MAX_ROWS = 2000;
const HEADINGS = ['Tensor', 'Dtype', 'Shape', 'Size', 'New size', 'Max error', 'RMS error', 'Bias', 'SNR'];

const small = (value: number) => formatNumber(value, 3);

function signalToNoise({ maxAbsError, snrDb, nonFinite }: Comparison): string {
  if (maxAbsError > 0) return `${snrDb.toFixed(1)} dB`;
  // The values that were left out may all have overflowed.
  return nonFinite ? '–' : 'exact';
}

function summary({ rows, total, accuracy }: Result): HTMLElement {
  const [before, after] = (['bytesBefore', 'bytesAfter'] as const).map((key) =>
    rows.reduce((sum, row) => sum + row[key], 0),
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
      { label: 'Signal to noise', value: signalToNoise(total), detail: 'higher is better' },
      { label: 'RMS error', value: small(total.rmse), detail: `max error ${small(total.maxAbsError)}` },
      { label: 'Bias', value: small(total.meanError), detail: 'the mean error' },
    );
  }
  return figures(entries);
}

function tensorRow({ name, dtype, shape, bytesBefore, bytesAfter, error, remark }: TensorRow): HTMLElement {
  const errors = error
    ? [...[error.maxAbsError, error.rmse, error.meanError].map(small), signalToNoise(error)]
    : ['–', '–', '–', '–'];
  const cells = [dtype, formatShape(shape), formatBytes(bytesBefore), formatBytes(bytesAfter), ...errors];
  return h(
    'tr',
    {},
    h('th', { scope: 'row' }, name, remark && h('span', { class: 'detail' }, remark)),
    ...cells.map((cell) => h('td', {}, cell)),
  );
}

function contents({ rows, metadata }: Result): Child[] {
  const notes = Object.entries(metadata).map(([key, text]) => h('p', {}, h('b', {}, key), ': ', text));
  const head = h('thead', {}, h('tr', {}, ...HEADINGS.map((heading) => h('th', { scope: 'col' }, heading))));
  const body = h('tbody', {}, ...rows.slice(0, MAX_ROWS).map(tensorRow));
  return [
    h('h2', {}, `${formatCount(rows.length)} ${rows.length === 1 ? 'tensor' : 'tensors'}`),
    scrollable('Tensors', { class: 'table-frame' }, h('table', { class: 'tensors' }, head, body)),
    rows.length > MAX_ROWS &&
      h(
        'p',
        { class: 'caption' },
        `The first ${formatCount(MAX_ROWS)} are listed; the figures and the download cover all.`,
      ),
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
  private readonly download = h('div', { class: 'download' });
  private readonly contents = h('section', { id: 'tensors', class: 'card' });
  private downloadUrl = '';
  readonly element = h(
    'div',
    { id: 'report', class: 'stack', hidden: true },
    h('section', { class: 'card' }, this.heading, this.chart.element, this.download),
    this.contents,
  );

  show({ file, settings, storedAs }: Job, result: Result): void {
    const { rows, total, accuracy, output } = result;
    const spoiled = rows.some((row) => row.error && row.remark);
    fill(
      this.heading,
      h('h2', {}, h('bdi', {}, file.name), ` as ${settings.format}`),
      summary(result),
      !total && h('p', { class: 'muted' }, 'No value was converted. The table says why.'),
      spoiled &&
        h(
          'p',
          { class: 'error' },
          'Some values overflowed or are not finite. These figures leave them out; the table counts them.',
        ),
    );
    this.chart.element.hidden = !total?.maxAbsError;
    if (total) {
      const { centers, counts } = total.histogram;
      this.chart.show(`Histogram of errors, all within ±${small(total.maxAbsError)}.`, centers, counts);
    }

    const name = `${file.name.replace(/\.(npy|npz|safetensors)$/i, '')}.${settings.format}.safetensors`;
    URL.revokeObjectURL(this.downloadUrl);
    if (typeof output === 'string') {
      fill(this.download, h('p', { class: 'error' }, `The result cannot be downloaded. ${output}`));
    } else {
      this.downloadUrl = URL.createObjectURL(output);
      fill(
        this.download,
        h(
          'a',
          { class: 'button primary', href: this.downloadUrl, download: name },
          `Download (${formatBytes(output.size)})`,
        ),
        h(
          'div',
          {},
          h('p', { class: 'caption' }, 'The same from a terminal'),
          scrollable('Command', { class: 'code-block' }, commandLine(file.name, name, settings, storedAs)),
        ),
      );
    }
    fill(this.contents, ...contents(result), accuracy && h('p', { class: 'caption credit' }, SAMPLE_CREDIT));
    this.element.hidden = false;
  }
}
