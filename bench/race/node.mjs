import { fork } from 'node:child_process';
import { pathToFileURL } from 'node:url';

/** Each contender gets a process. @type {import('./race.mjs').StartEngine} */
export async function startNode(flags) {
  return {
    title: `Node ${process.versions.node}`,
    async open({ title, module }) {
      const child = fork(new URL('node-child.mjs', import.meta.url), { execArgv: flags });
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
