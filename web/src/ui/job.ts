import { button, h } from './dom.js';

/** Shows how work in a worker is going, with Cancel, and afterwards why there is no result. */
export class JobStatus {
  private readonly status: HTMLElement;
  private readonly activity = h('span', { class: 'caption activity' });
  private readonly bar = h('progress', { 'aria-label': 'Progress' });
  private readonly retry: HTMLElement;
  private readonly progress: HTMLElement;
  readonly element: HTMLElement;

  constructor(id: string, { onCancel, onRetry }: { onCancel(): void; onRetry(): void }) {
    const cancel = () => {
      onCancel();
      this.settle('Cancelled.', { retry: true });
      this.retry.focus();
    };
    this.status = h('p', { id, class: 'status', role: 'status' });
    this.retry = button('Start again', onRetry, { hidden: true });
    this.progress = h(
      'div',
      { class: 'toolbar progress', hidden: true },
      this.activity,
      this.bar,
      button('Cancel', cancel),
    );
    this.element = h('div', { class: 'job' }, this.status, this.retry, this.progress);
  }

  /** Without a fraction, the bar only shows that something is happening. */
  advance(activity: string, fraction?: number): void {
    if (this.progress.hidden) this.settle();
    this.progress.hidden = false;
    this.activity.textContent = activity;
    if (fraction === undefined) this.bar.removeAttribute('value');
    else this.bar.value = fraction;
  }

  settle(message = '', { failed = false, retry = false } = {}): void {
    this.progress.hidden = true;
    this.retry.hidden = !retry;
    this.status.textContent = message;
    this.status.className = failed ? 'status error' : 'status muted';
  }
}
