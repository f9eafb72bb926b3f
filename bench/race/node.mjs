import { execFileSync, fork } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { condaEnvironment } from '../../scripts/lib/conda.mjs';
import { stop } from '../../scripts/lib/shell.mjs';

const CURRENT_VERSION = 26;

/** Each contender gets a process. @param {string} execPath @param {string[]} flags @returns {import('./race.mjs').Engine} */
function engineAt(execPath, flags) {
  return {
    title: `Node ${execFileSync(execPath, ['--version'], { encoding: 'utf8' }).trim().slice(1)}`,
    async open({ title, module }) {
      const child = fork(new URL('node-child.mjs', import.meta.url), { execPath, execArgv: flags });
      const exit = new Promise((resolve) => child.once('exit', resolve));
      return {
        url: pathToFileURL(module).href,
        send: (...request) =>
          new Promise((resolve, reject) => {
            child.once('message', (/** @type {{ reply: never }} */ { reply }) => resolve(reply));
            exit.then(() => reject(new Error(`${title} stopped during: ${request.join(' ')}`)));
            child.send(request);
          }),
        async close() {
          child.kill();
          await exit;
        },
      };
    },
    async close() {},
  };
}

/** The Node that is running. @type {import('./race.mjs').StartEngine} */
export const startNode = async (flags) => engineAt(process.execPath, flags);

/** One that has relaxed SIMD, from conda-forge. @type {import('./race.mjs').StartEngine} */
export async function startCurrentNode(flags) {
  const prefix =
    condaEnvironment(`node-${CURRENT_VERSION}`, [`nodejs=${CURRENT_VERSION}`]) ??
    stop(
      `Installing Node ${CURRENT_VERSION} needs micromamba, mamba or conda. Leave it out with --engine node,chromium.`,
    );
  return engineAt(join(prefix, 'bin/node'), flags);
}
