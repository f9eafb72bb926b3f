// Runs a worker's calls one at a time, so that one which has not started can simply be dropped.
import type { ModelThread } from './thread.js';

/** How long a cancelled run may go on before its worker is replaced. Most runs end sooner than a model loads. */
const GRACE_MILLISECONDS = 500;

/** Settles as `promise` does, unless the signal aborts first. */
export function unlessAborted<T>(
  promise: Promise<T>,
  signal: AbortSignal | undefined,
  onAbort: () => void,
): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = (): void => {
      reject(signal.reason);
      onAbort();
    };
    signal.addEventListener('abort', abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

export class CallQueue {
  #last: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  /** `restart` makes another thread for the same model. A model with state has none, since that would be lost. */
  constructor(
    private thread: ModelThread,
    private readonly restart: (() => ModelThread) | undefined,
  ) {
    thread.setBusy(false);
  }

  add<T>(call: (channel: ModelThread['channel']) => Promise<T>, signal?: AbortSignal): Promise<T> {
    signal?.throwIfAborted();
    let isRunning = false;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let reloading: Promise<unknown> | undefined;
    const result = this.#last.then(async () => {
      signal?.throwIfAborted();
      this.thread.setBusy(true);
      isRunning = true;
      try {
        return await call(this.thread.channel);
      } finally {
        isRunning = false;
        clearTimeout(timer);
        await reloading;
        this.thread.setBusy(false);
      }
    });
    this.#last = result.catch(() => {});
    // WebAssembly cannot be interrupted, so the only way to end a run is to end its worker.
    const replace = (): void => {
      reloading = this.#replaceThread(signal?.reason);
    };
    return unlessAborted(result, signal, () => {
      if (isRunning) timer = setTimeout(replace, GRACE_MILLISECONDS);
    });
  }

  /** Rejects the running call and all that wait. */
  close(reason: unknown): void {
    this.#isClosed = true;
    this.thread.stop(reason);
  }

  /** If the model cannot be loaded again, later calls are rejected with the reason. */
  async #replaceThread(reason: unknown): Promise<void> {
    if (!this.restart || this.#isClosed) return;
    this.thread.stop(reason);
    this.thread = this.restart();
    await this.thread.load().catch((error) => this.close(error));
  }
}
