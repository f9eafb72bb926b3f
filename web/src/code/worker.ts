// Runs one program inside the sandbox. It is bundled with the package into a single script.
import * as tf from 'tensorcast';
import { watchPendingWork } from './pending-work.js';
import { print } from './print.js';
import { asProgram, MAX_ENTRIES, MAX_ENTRY_LENGTH, type Program, type Report } from './protocol.js';

const SOURCE_NAME = 'program.js';
const MAX_STACK_FRAMES = 500;

/** An error's text, with the line of the user's program that raised it. */
function describeError(error: unknown): string {
  const line = error instanceof Error && error.stack?.split(`${SOURCE_NAME}:`)[1]?.match(/^\d+/)?.[0];
  return line ? `${print(error)} (line ${line})` : print(error);
}

async function run({ code, ...samples }: Program, report: (report: Report) => void): Promise<void> {
  let entries = 0;
  const printer =
    (kind: 'log' | 'error') =>
    (...values: unknown[]) => {
      entries++;
      if (entries === MAX_ENTRIES) report({ kind: 'log', text: '… the rest of the output is not shown.' });
      if (entries >= MAX_ENTRIES) return;
      const text = values.map(print).join(' ');
      report({ kind, text: text.length > MAX_ENTRY_LENGTH ? `${text.slice(0, MAX_ENTRY_LENGTH - 1)}…` : text });
    };
  const log = printer('log');
  Object.assign(console, {
    log,
    info: log,
    debug: log,
    dir: log,
    table: log,
    warn: printer('error'),
    error: printer('error'),
  });
  // The program's own frame lies beneath all of the package's.
  Error.stackTraceLimit = MAX_STACK_FRAMES;
  const plot = (name: unknown, value: unknown) => report({ kind: 'point', text: String(name), value: Number(value) });
  Object.assign(globalThis, { tf, tensorcast: tf, plot, ...samples });

  const fail = (error: unknown) => report({ kind: 'failed', text: describeError(error) });
  addEventListener('unhandledrejection', (event) => {
    event.preventDefault();
    fail(event.reason);
  });
  addEventListener('error', (event) => {
    event.preventDefault();
    fail(event.error ?? event.message);
  });

  const idle = watchPendingWork();
  try {
    // biome-ignore lint/security/noGlobalEval: running the user's code is this worker's job, and the sandbox is its guard.
    await globalThis.eval(`${asProgram(code)}\n//# sourceURL=${SOURCE_NAME}`);
    await idle();
    report({ kind: 'finished' });
  } catch (error) {
    fail(error);
  }
}

addEventListener('message', ({ data, ports: [port] }) => run(data, (report) => port.postMessage(report)), {
  once: true,
});
