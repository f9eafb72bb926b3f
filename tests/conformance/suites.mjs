import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseCases } from './check.mjs';

const EXTENSION = '.jsonl.gz';
/** Files are no part of a graph, and there a seeded op draws other numbers. */
const EAGER_ONLY = ['files', 'seeded'];

export const casesFolder = fileURLToPath(new URL('cases', import.meta.url));

/** The names of the suites in `folder`. */
export function suitesIn(folder, { graph = false } = {}) {
  return readdirSync(folder)
    .filter((file) => file.endsWith(EXTENSION))
    .map((file) => file.slice(0, -EXTENSION.length))
    .filter((suite) => !(graph && EAGER_ONLY.includes(suite)));
}

export const readSuite = (folder, suite) => parseCases(readFileSync(join(folder, suite + EXTENSION)));
