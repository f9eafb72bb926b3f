import { SingleBar } from 'cli-progress';
import { printable } from './terminal.js';

/** Reports how much is done, from 0 to 1, and what is in hand. */
export type OnProgress = (fraction: number, name: string) => void;

/** Shows a bar while `work` runs, if standard error is a terminal. */
export async function withProgress<T>(work: (onProgress: OnProgress) => Promise<T>): Promise<T> {
  const bar = new SingleBar({
    format: '{bar} {percentage}%  {eta_formatted} left  {name}',
    barCompleteChar: '█',
    barIncompleteChar: '░',
    barsize: 24,
    clearOnComplete: true,
    etaBuffer: 200,
    // Cuts long lines in place of switching the terminal's mode, which an interrupt would leave switched.
    linewrap: true,
  });
  bar.start(1, 0, { name: '' });
  try {
    return await work((fraction, name) => bar.update(fraction, { name: printable(name) }));
  } finally {
    bar.stop();
  }
}
