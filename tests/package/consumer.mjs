// A user's project: a copy of app/, outside the checkout, with tensorcast installed in it.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import * as tf from 'tensorcast';
import { afterAll, beforeAll } from 'vitest';
import { root } from '../../scripts/lib/shell.mjs';
import { job } from './app/job.js';

export const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** What the job gives in the checkout, where the other tests vouch for it. */
export const expected = job(tf);

/** A user's shell has none of the settings that `npm test` and Vitest add to ours. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(package|lifecycle|config_local_prefix)|NODE_(ENV|PATH)$|VITEST)/.test(name),
  ),
);

export class Consumer {
  #scratch = join(realpathSync(tmpdir()), `tensorcast-package-${randomUUID()}`);
  folder = join(this.#scratch, 'app');

  /** Make one at the top of a test file or suite; its folder lasts as long as those tests. */
  constructor() {
    beforeAll(() => {
      cpSync(new URL('app', import.meta.url), this.folder, { recursive: true });
      writeFileSync(this.path('package.json'), JSON.stringify({ name: 'app', private: true, type: 'module' }));
    });
    afterAll(() => rmSync(this.#scratch, { recursive: true, force: true }));
  }

  path(...parts) {
    return join(this.folder, ...parts);
  }

  /** Gives `{ stdout, stderr }`, or throws with both. */
  async run(command, ...args) {
    try {
      return await promisify(execFile)(command, args, { cwd: this.folder, env });
    } catch (error) {
      throw new Error(`${error.message}\n${error.stdout}`);
    }
  }

  node(...args) {
    return this.run(process.execPath, ...args);
  }

  /** Runs one of the checkout's development tools on this project. */
  tool(name, ...args) {
    return this.run(join(root, 'node_modules/.bin', name), ...args);
  }

  /**
   * The path of a tarball of the built package. It is packed from a copy that has no `prepare` script, because
   * npm 10 runs that despite --ignore-scripts, and it would rebuild dist/ under the other tests.
   */
  async pack() {
    const copy = join(this.#scratch, 'source');
    mkdirSync(copy);
    for (const name of [...manifest.files, 'README.md', 'LICENSE', '.gitignore']) {
      if (existsSync(join(root, name))) cpSync(join(root, name), join(copy, name), { recursive: true });
    }
    const scripts = { ...manifest.scripts, prepare: undefined };
    writeFileSync(join(copy, 'package.json'), JSON.stringify({ ...manifest, scripts }));
    const { stdout } = await this.run('npm', 'pack', copy, '--ignore-scripts', '--silent');
    return this.path(stdout.trim());
  }

  install(spec) {
    return this.run('npm', 'install', spec, '--prefer-offline', '--no-audit', '--no-fund');
  }
}
