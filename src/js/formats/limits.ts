// Model files come from strangers. These bounds are far above what real models need; docs/models.md states them.
import type { Fail } from './failure.js';

/** In one graph or function, and in a whole model once its functions are inlined. */
export const MOST_NODES = 500_000;
/** In one protobuf message. The largest are vocabularies, with a field for each word. */
export const MOST_FIELDS = 8_000_000;
/** Of functions, branches and loops inside one another. */
export const DEEPEST_NESTING = 100;
/** What the constants of one model may grow by, where the file gives one value for many elements. */
export const MOST_EXPANDED_BYTES = 2 ** 29;
/** Of one file, and of all that a zip archive holds. */
export const MOST_FILE_BYTES = 2 ** 31;
export const LONGEST_NAME = 4096;
/** Of one node. */
export const MOST_OUTPUTS = 65_536;
/** Shards and assets. */
export const MOST_FILES = 10_000;

export function checkLimit(count: number, limit: number, what: string, fail: Fail): void {
  if (count > limit) fail(`it has more ${what} than the limit of ${limit}`, 'LIMIT_EXCEEDED');
}
