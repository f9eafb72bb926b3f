// Shows each output as what it seems to be, with its values beneath.
import { type Child, fill, h, scrollable } from '../ui/dom.js';
import { formatCount, formatShape } from '../ui/format.js';
import { fileButton } from '../ui/picker.js';
import { boxesFigure, pictureFigure, scoreTable } from './figures.js';
import type { Output, Picture, Reading, Result } from './protocol.js';

/** An output of up to this many values shows them at once, unless it is drawn. */
const FEW_VALUES = 32;

function drawing(reading: Reading | undefined, input: Picture | undefined): Child {
  if (reading?.kind === 'boxes') return input && boxesFigure(reading.boxes, input);
  return (
    reading && reading.kind !== 'scores' && pictureFigure(reading.picture, reading.kind === 'mask' ? input : undefined)
  );
}

export class OutputsPanel {
  readonly element = h('div', { id: 'outputs', class: 'result' });
  private readonly labels: Child[];
  private urls: string[] = [];

  constructor(onLabels: (file: File) => void) {
    this.labels = fileButton('Choose labels', { id: 'labels-file' }, ([file]) => onLabels(file));
  }

  /** `input` is the picture that masks and boxes are drawn over. */
  show({ remarks, run, smaller, runs }: Result, input: Picture | undefined): void {
    for (const url of this.urls.splice(0)) URL.revokeObjectURL(url);
    if (typeof run === 'object') {
      const format = typeof smaller === 'object' ? smaller.format : undefined;
      // What is drawn comes first.
      const sorted = [...run.outputs].sort((a, b) => Number(!a.reading) - Number(!b.reading));
      const hasClasses = sorted.some(({ reading }) => reading?.kind === 'scores' || reading?.kind === 'boxes');
      const none = sorted.length === 0 && h('p', { class: 'muted' }, 'It ran, and has no outputs.');
      fill(
        this.element,
        none,
        ...sorted.map((output) => this.section(output, input, format)),
        hasClasses && h('div', {}, ...this.labels),
      );
      return;
    }
    const isMarked = [...remarks.values()].some(({ invalid }) => invalid);
    const hint = isMarked
      ? 'Mend the marked input to see the outputs.'
      : runs !== undefined && !run && 'A run changes its state, so it waits for you to press Run.';
    fill(this.element, run && h('p', { class: 'error' }, run), hint && h('p', { class: 'muted' }, hint));
  }

  private section(output: Output, input: Picture | undefined, format: string | undefined): HTMLElement {
    const { name, dtype, shape, reading, text, summary, npy } = output;
    const href = URL.createObjectURL(npy);
    this.urls.push(href);
    const [original, smaller] = [reading, output.smaller].map((each) => drawing(each, input));
    const titled = (title: string | undefined, figure: Child) =>
      h('div', {}, h('p', { class: 'caption' }, title), figure);
    const isOpen = !reading && shape.reduce((count, size) => count * size, 1) <= FEW_VALUES;
    return h(
      'div',
      { class: 'output' },
      h(
        'div',
        { class: 'output-title' },
        h('p', { class: 'caption' }, h('b', {}, name), `: ${dtype} ${formatShape(shape)}`),
        h(
          'a',
          { href, download: `${name.replace(/[^\w.-]+/g, '_')}.npy`, 'aria-label': `Save ${name} as .npy` },
          '.npy',
        ),
      ),
      original && smaller
        ? h('div', { class: 'side-by-side' }, titled('Original', original), titled(format, smaller))
        : original,
      reading?.kind === 'scores' && scoreTable(name, reading.scores, format),
      reading?.kind === 'scores' &&
        (reading.areLogits || reading.classes > reading.scores.length) &&
        h(
          'p',
          { class: 'caption' },
          `The highest of ${formatCount(reading.classes)}${reading.areLogits ? ' logits, after a softmax' : ''}.`,
        ),
      h('details', { open: isOpen }, h('summary', {}, summary), scrollable(name, { class: 'values' }, text)),
    );
  }
}
