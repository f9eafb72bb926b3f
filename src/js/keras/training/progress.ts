// Shows how `fit` is getting on.
import type { Logs } from './compile.js';

const BAR_WIDTH = 20;

const shown = (value: number): string =>
  value !== 0 && Math.abs(value) < 1e-3 ? value.toExponential(3) : value.toFixed(4);

export class Progress {
  readonly #terminal = globalThis.process?.stdout?.isTTY ? globalThis.process.stdout : undefined;
  readonly #level: number;
  #label = '';
  #start = 0;

  /** At level 1 a terminal shows a bar within each epoch, and at 2 only the line that ends it. */
  constructor(
    verbose: 'auto' | number,
    private readonly epochs: number,
  ) {
    this.#level = verbose === 'auto' ? Number(this.#terminal !== undefined) : verbose;
  }

  begin(epoch: number): void {
    this.#label = `Epoch ${String(epoch + 1).padStart(String(this.epochs).length)}/${this.epochs}`;
    this.#start = performance.now();
  }

  update(done: number, total: number | undefined, logs: () => Logs): void {
    if (this.#level !== 1 || !this.#terminal) return;
    const bar =
      total === undefined
        ? `${done}`
        : `${'━'.repeat(Math.round((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH)} ${done}/${total}`;
    // A line that wrapped could not be drawn over.
    this.#terminal.write(`\r\x1b[K${this.#line(bar, logs()).slice(0, (this.#terminal.columns || 80) - 1)}`);
  }

  end(done: number, logs: Logs): void {
    this.clear();
    if (this.#level > 0) console.log(this.#line(`${done} steps`, logs));
  }

  clear(): void {
    if (this.#level === 1) this.#terminal?.write('\r\x1b[K');
  }

  #line(state: string, logs: Logs): string {
    const seconds = `${((performance.now() - this.#start) / 1000).toFixed(1)} s`;
    return [this.#label, state, seconds, ...Object.entries(logs).map(([key, value]) => `${key} ${shown(value)}`)].join(
      '  ',
    );
  }
}
