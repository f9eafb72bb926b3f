import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { announce, findProgram, run } from './shell.mjs';

export const cache =
  process.env.TENSORCAST_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'tensorcast');

/**
 * The folder of a cached conda-forge environment, created on first use. Undefined when no installer is on PATH.
 * @param {string} name
 * @param {string[]} packages
 * @returns {string | undefined}
 */
export function condaEnvironment(name, packages) {
  const prefix = join(cache, name);
  // Written last, so that an interrupted install starts over.
  const receipt = join(prefix, 'tensorcast-packages.txt');
  if (existsSync(receipt) && readFileSync(receipt, 'utf8') === packages.join(' ')) return prefix;
  const installer = findProgram('micromamba', 'mamba', 'conda');
  if (!installer) return undefined;
  announce(`Installing ${packages.join(', ')} into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  mkdirSync(cache, { recursive: true });
  run(installer, ['create', '-y', '-p', prefix, '--override-channels', '-c', 'conda-forge', ...packages], {
    stdio: ['ignore', 2, 2],
  });
  writeFileSync(receipt, packages.join(' '));
  return prefix;
}
