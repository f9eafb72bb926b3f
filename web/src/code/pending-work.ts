// Counts what a program is still waiting for: its timers and its awaits.
import { WATCH } from './protocol.js';

const IDLE_CHECK_MS = 25;

/** Replaces the worker's globals with ones that keep count, and gives a promise maker for "nothing is pending". */
export function watchPendingWork(): () => Promise<void> {
  const { setTimeout: after, setInterval: every, clearTimeout: cancel } = globalThis;
  const { then } = Promise.prototype;
  const pending = new Set<unknown>();

  const watchTimer =
    (start: typeof after | typeof every) =>
    (callback: (...values: unknown[]) => void, delay?: number, ...values: unknown[]) => {
      const timer = start(() => {
        if (start === after) pending.delete(timer);
        callback(...values);
      }, delay);
      pending.add(timer);
      return timer;
    };

  function clearTimer(timer: ReturnType<typeof after>): void {
    pending.delete(timer);
    cancel(timer);
  }

  function watchPromise(value: unknown): unknown {
    if (!(value instanceof Promise) || pending.has(value)) return value;
    const settled = () => pending.delete(value);
    pending.add(value);
    then.call(value, settled, settled);
    return value;
  }

  Object.assign(globalThis, {
    setTimeout: watchTimer(after),
    setInterval: watchTimer(every),
    clearTimeout: clearTimer,
    clearInterval: clearTimer,
    [WATCH]: watchPromise,
  });
  return async () => {
    do await new Promise((resolve) => after(resolve, IDLE_CHECK_MS));
    while (pending.size > 0);
  };
}
