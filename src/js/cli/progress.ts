import { SingleBar } from 'cli-progress';
import { printable } from './terminal.js';

/** Reports that `elements` more of the tensor `name` are done. */
export type Advance = (name: string, elements: number) => void;

/** Shows a bar while `work` runs, if standard error is a terminal. */
export async function withProgress<T>(total: number, work: (advance: Advance) => Promise<T>): Promise<T> {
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
  bar.start(total, 0, { name: '' });
  try {
    return await work((name, elements) => bar.increment(elements, { name: printable(name) }));
  } finally {
    bar.stop();
  }
}
