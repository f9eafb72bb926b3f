// The worker's first script. The page sends it the rest as text, a chunk at a time as models need them, so there is no
// file for a bundler to find. Each chunk is a CommonJS module.
import { Channel, type Handlers, type Port } from './channel.js';
import type { PageHandlers } from './protocol.js';

type Factory = (require: (path: string) => unknown, exports: object) => void;

const nodePort = 'importScripts' in globalThis ? null : process.getBuiltinModule('worker_threads').parentPort;
const thread = (nodePort ?? self) as unknown as MessagePort & { importScripts(url: string): void };
const port: Port = {
  post: (message, transfer) => thread.postMessage(message, transfer),
  listen: (receive) => thread.addEventListener('message', ({ data }) => receive(data)),
};

const factories: Record<string, Factory> = {};
const modules = new Map<string, object>();

/** A page's policy that allows `blob:` scripts need not allow `eval`. */
function define(name: string, code: string): void {
  const script = `tensorcastChunks[${JSON.stringify(name)}] = function (require, exports) {${code}\n};`;
  if (nodePort) return void process.getBuiltinModule('vm').runInThisContext(script, name);
  const url = URL.createObjectURL(new Blob([script], { type: 'text/javascript' }));
  thread.importScripts(url);
  URL.revokeObjectURL(url);
}

/** A chunk comes with all that it needs at once. So one that is missing stands for an `import()`, and a promise will do. */
function load(path: string): unknown {
  const name = path.replace('./', '');
  if (!factories[name]) {
    return channel.call('chunks', name, Object.keys(factories)).then((chunks) => {
      for (const chunk of chunks) define(...chunk);
      return load(name);
    });
  }
  if (!modules.has(name)) factories[name](load, modules.set(name, {}).get(name) as object);
  return modules.get(name);
}

const handlers: Handlers = {
  async start(wasmText: unknown) {
    Object.assign(globalThis, { tensorcastWasm: wasmText, tensorcastChunks: factories });
    const { serve } = (await load('host')) as typeof import('./host.js');
    Object.assign(handlers, serve(channel));
  },
};
const channel = new Channel<PageHandlers>(port, handlers);
