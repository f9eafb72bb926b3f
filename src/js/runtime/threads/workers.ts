// Starts a worker in Node or on a page. Its script is text, so there is no file for a bundler to find.
import type { RelaxedKernels } from '../core/relaxed.js';

/** What a worker is sent first. It answers once it has an instance. */
export interface WorkerSetup {
  readonly module: WebAssembly.Module;
  readonly memory: WebAssembly.Memory;
  /** Each instance has a table of its own. */
  readonly relaxed: RelaxedKernels | null;
}

/** Has a worker call the function at `entry` in the module's table, which never returns. */
export type Enter = (entry: number, thread: number, stackTop: number) => void;

const SCRIPT = `(port) => {
  let table;
  port.onmessage = ({ data }) => {
    if (table) return table.get(data[0])(data[1], data[2]);
    const imports = {};
    for (const { module, name, kind } of WebAssembly.Module.imports(data.module)) {
      (imports[module] ??= {})[name] = kind === 'memory' ? data.memory : () => {};
    }
    const { exports } = new WebAssembly.Instance(data.module, imports);
    table = Object.values(exports).find((value) => value instanceof WebAssembly.Table);
    if (data.relaxed) {
      const kernels = new WebAssembly.Instance(data.relaxed.module, { env: { memory: data.memory } }).exports;
      for (const [name, slot] of data.relaxed.slots) table.set(slot, kernels[name]);
    }
    port.postMessage(0);
  };
}`;

export function startNodeWorker(setup: WorkerSetup): Promise<Enter> {
  const { Worker } = process.getBuiltinModule('worker_threads');
  const worker = new Worker(`(${SCRIPT})(require('node:worker_threads').parentPort)`, { eval: true, execArgv: [] });
  return new Promise((resolve, reject) => {
    worker.once('error', reject).once('message', () => {
      worker.unref();
      resolve((...call) => worker.postMessage(call));
    });
    worker.postMessage(setup);
  });
}

export function startWebWorker(setup: WorkerSetup): Promise<Enter> {
  const url = URL.createObjectURL(new Blob([`(${SCRIPT})(self)`], { type: 'text/javascript' }));
  return new Promise<Enter>((resolve, reject) => {
    const worker = new Worker(url);
    worker.onerror = ({ message }) => reject(message ?? "a Content-Security-Policy must allow 'worker-src blob:'");
    worker.onmessage = () => resolve((...call) => worker.postMessage(call));
    worker.postMessage(setup);
  }).finally(() => URL.revokeObjectURL(url));
}
