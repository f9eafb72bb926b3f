// Three live loss curves. Nothing is downloaded or trained until the user asks.
import digitsUrl from '../../../../samples/digits-test.npz?url';
import { Chart } from '../../ui/chart.js';
import { button, figures, fill, h } from '../../ui/dom.js';
import { messageOf, NOT_LOADED } from '../../ui/errors.js';
import { formatCount, formatNumber } from '../../ui/format.js';
import { DIGITS_CREDIT, fetchSample } from '../../ui/sample-file.js';
import { type Job, type Losses, RUNNERS, STEPS } from './protocol.js';

const LEDE =
  'One small network learns to read digits, three times over. When an update is smaller than half the gap between two bfloat16 weights, rounding to nearest loses it.';
const LOOKS = [{ color: '--band', style: 'wide' }, { color: '--warm' }, { color: '--accent' }] as const;

export class TrainingPanel {
  private readonly chart = new Chart(
    'Steps',
    RUNNERS.map(({ label }, i) => ({ label, ...LOOKS[i] })),
  );
  private readonly latest = h('div');
  private readonly curves = h(
    'div',
    { hidden: true },
    this.latest,
    this.chart.element,
    h('p', { class: 'caption' }, `The data is 497 digits. ${DIGITS_CREDIT}`),
  );
  private readonly status = h('p', { id: 'training-status', class: 'caption', role: 'status' });
  private readonly toggle = button('Train', () => (this.running ? this.settle('Stopped.') : this.start()), {
    class: 'primary',
  });
  private running: AbortController | undefined;
  private seed: number | undefined;
  readonly element = h(
    'section',
    { id: 'training', class: 'card' },
    h('h2', {}, 'Training in bfloat16'),
    h('p', { class: 'muted' }, LEDE),
    h('div', { class: 'toolbar' }, this.toggle, this.status),
    this.curves,
  );

  /** Curves from another seed are taken down. */
  useSeed(seed: number): void {
    if (seed === this.seed) return;
    this.seed = seed;
    this.curves.hidden = true;
    this.settle('');
  }

  private settle(message: string): void {
    this.running?.abort();
    this.running = undefined;
    this.toggle.textContent = 'Train';
    this.status.textContent = message;
  }

  private start(): void {
    this.running = new AbortController();
    const { signal } = this.running;
    this.toggle.textContent = 'Stop';
    this.status.textContent = 'Training…';
    this.train(signal).catch((error) => signal.aborted || this.settle(messageOf(error)));
  }

  private async train(signal: AbortSignal): Promise<void> {
    const job: Job = { digits: await (await fetchSample(digitsUrl)).arrayBuffer(), seed: this.seed ?? 0 };
    if (signal.aborted) return;
    const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' });
    const losses: Losses = [];
    const receive = ({ data }: MessageEvent<Losses>) => {
      losses.push(...data);
      this.show(losses);
      if (losses.length >= STEPS) this.settle(`Finished ${formatCount(STEPS)} steps.`);
    };
    signal.addEventListener('abort', () => worker.terminate());
    worker.addEventListener('message', receive, { signal });
    worker.addEventListener('error', ({ message }) => this.settle(message ?? NOT_LOADED), { signal });
    worker.postMessage(job);
  }

  private show(losses: Losses): void {
    const last = losses[losses.length - 1];
    const entries = RUNNERS.map(({ label }, i) => ({ label, value: formatNumber(last[i], 3), detail: 'loss' }));
    const steps = Array.from({ length: STEPS }, (_, step) => step + 1);
    const description = `Loss after ${formatCount(losses.length)} steps. ${entries.map(({ label, value }) => `${label}: ${value}.`).join(' ')}`;
    this.curves.hidden = false;
    fill(this.latest, figures(entries));
    this.chart.show(
      description,
      steps,
      ...RUNNERS.map((_, i) => steps.map((step) => losses[step - 1]?.[i] ?? Number.NaN)),
    );
  }
}
