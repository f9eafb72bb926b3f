import { NOT_LOADED } from '../ui/errors.js';
import type { Job, Update } from './protocol.js';

/** Gives a worker one job at a time. Of those that arrive meanwhile, only the latest is run, and each that has an action. */
export class Runner {
  private worker: Worker | undefined;
  private busy = false;
  private waiting: Job[] = [];

  constructor(private readonly onUpdate: (update: Update) => void) {}

  /** Whether a result is still to come. */
  get isBusy(): boolean {
    return this.busy;
  }

  submit(job: Job): void {
    this.waiting = [...this.waiting.filter(({ action }) => action), job];
    if (!this.busy) this.next();
  }

  private next(): void {
    const job = this.waiting.shift();
    this.busy = job !== undefined;
    if (!job) return;
    this.worker ??= this.start();
    this.worker.postMessage(job);
  }

  /** Ends the worker, even in the middle of a run, and frees its model. */
  stop(): void {
    this.worker?.terminate();
    this.worker = undefined;
    this.waiting = [];
    this.busy = false;
  }

  private start(): Worker {
    const worker = new Worker(new URL('./worker/main.ts', import.meta.url), { type: 'module' });
    const receive = (update: Update) => {
      if (worker !== this.worker) return;
      if (update.kind === 'failed') this.stop();
      if (update.kind === 'done') this.next();
      this.onUpdate(update);
    };
    worker.addEventListener('message', ({ data }) => receive(data));
    worker.addEventListener('error', ({ message }) => receive({ kind: 'failed', message: message ?? NOT_LOADED }));
    return worker;
  }
}
