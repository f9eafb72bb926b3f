import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { announce, root, run } from './shell.mjs';

/** @param {string} path @returns {Record<string, { version: string, optional?: boolean }>} */
const packagesIn = (path) => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')).packages : {});

/** Installs the npm dependencies of `folder`, unless they match its lock file already. @param {string} [folder] */
export function installDependencies(folder = root) {
  const installed = packagesIn(join(folder, 'node_modules/.package-lock.json'));
  const current = Object.entries(packagesIn(join(folder, 'package-lock.json'))).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  );
  if (current) return;
  announce('Installing npm dependencies');
  run('npm', ['ci', '--ignore-scripts', '--include=dev'], { cwd: folder, stdio: ['ignore', 2, 2] });
}
