// The chart that a program draws with plot(name, value): a line for each name.
import { fill, h } from '../ui/dom.js';
import { formatNumber } from '../ui/format.js';

const COLORS = ['--accent', '--warm', '--violet', '--muted'];

export class Plot {
  readonly element = h('div', { id: 'plot' });
  private readonly lines = new Map<string, number[]>();
  private chart: import('../ui/chart.js').Chart | undefined;
  private isDue = false;

  clear(): void {
    this.lines.clear();
    this.chart = undefined;
    fill(this.element);
  }

  /** Names past the number of colours are left out. */
  add(name: string, value: number): void {
    if (!this.lines.has(name) && this.lines.size < COLORS.length) {
      this.lines.set(name, []);
      this.chart = undefined;
    }
    this.lines.get(name)?.push(value);
    if (!this.isDue) requestAnimationFrame(() => this.draw());
    this.isDue = true;
  }

  private async draw(): Promise<void> {
    const { Chart } = await import('../ui/chart.js');
    this.isDue = false;
    const lines = [...this.lines];
    if (lines.length === 0) return;
    if (!this.chart) {
      this.chart = new Chart(
        'point',
        lines.map(([label], i) => ({ label, color: COLORS[i] })),
      );
      fill(this.element, this.chart.element);
    }
    const x = Array.from({ length: Math.max(...lines.map(([, { length }]) => length)) }, (_, i) => i + 1);
    const latest = lines.map(([name, values]) => `${name} is ${formatNumber(values[values.length - 1], 3)}`);
    this.chart.show(
      `After ${x.length} points, ${latest.join(' and ')}.`,
      x,
      ...lines.map(([, values]) => x.map((_, i) => values[i])),
    );
  }
}
