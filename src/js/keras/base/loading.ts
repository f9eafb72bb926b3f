// While a file's layers are made, their weights wait for its values, and the work that it can ask for is bounded.
import { refuse } from '../../runtime/errors.js';

/** Of layers that are made or called. Models that are shared inside one another could make it endless. */
const MOST_LAYER_USES = 50_000;

let uses: number | undefined;

export const isLoading = (): boolean => uses !== undefined;

export function whileLoading<T>(fn: () => T): T {
  uses = 0;
  try {
    return fn();
  } finally {
    uses = undefined;
  }
}

export function countLayerUse(): void {
  if (uses === undefined || ++uses <= MOST_LAYER_USES) return;
  refuse('LIMIT_EXCEEDED', 'keras', `it has more layers and calls of layers than the limit of ${MOST_LAYER_USES}`);
}
