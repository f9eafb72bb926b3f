import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './shell.mjs';

/** @param {string} path @returns {number} */
function lastChange(path) {
  const stats = statSync(path);
  const inside = stats.isDirectory() ? readdirSync(path).map((name) => lastChange(join(path, name))) : [];
  return Math.max(stats.mtimeMs, ...inside);
}

/** Whether `output` is missing or older than a source file or folder. @param {string} output @param {string[]} sources */
export function isStale(output, sources) {
  const path = join(root, output);
  return !existsSync(path) || sources.some((source) => lastChange(join(root, source)) > lastChange(path));
}
