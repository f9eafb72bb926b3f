// While a file's layers are made, their weights wait for its values, and the work that it can ask for is bounded.
import { refuse } from '../../runtime/errors.js';

/** Of layers that are made or called. Models that are shared inside one another could make it endless. */
const MOST_LAYER_USES = 50_000;

let uses: number | undefined;
/** How many layers of each class were given no name. */
let unnamed = new Map<string, number>();

export const isLoading = (): boolean => uses !== undefined;

export function whileLoading<T>(fn: () => T): T {
  const outer = unnamed;
  // A file's layers are counted apart, so that it has the same names whenever it is loaded.
  [uses, unnamed] = [0, new Map()];
  try {
    return fn();
  } finally {
    [uses, unnamed] = [undefined, outer];
  }
}

/** Counts a layer that was given no name, and gives the number of those before it. */
export function countUnnamed(className: string): number {
  const count = unnamed.get(className) ?? 0;
  unnamed.set(className, count + 1);
  return count;
}

export function countLayerUse(): void {
  if (uses === undefined || ++uses <= MOST_LAYER_USES) return;
  refuse('LIMIT_EXCEEDED', 'keras', `it has more layers and calls of layers than the limit of ${MOST_LAYER_USES}`);
}
