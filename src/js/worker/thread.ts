// Starts a worker, in a browser or in Node, and has it load a model.

import { bootstrap, chunks } from '#worker-code';
import { pageAddress, parseUrl } from '../formats/sources/address.js';
import { type ModelSource, namedFiles } from '../formats/sources/source.js';
import type { LoadOptions } from '../models/frontend.js';
import { wasmText } from '../runtime/core/core.js';
import { refuse, TensorcastError } from '../runtime/errors.js';
import { Channel, type Port } from './channel.js';
import type { Description, PageHandlers, WorkerHandlers } from './protocol.js';

interface Spawned extends Port {
  terminate(): unknown;
  /** Whether it keeps Node's process alive, which an idle worker should not. */
  setBusy(isBusy: boolean): void;
}

function spawnInNode(onError: (reason: string) => void): Spawned {
  const { Worker } = process.getBuiltinModule('worker_threads');
  const worker = new Worker(bootstrap, { eval: true, execArgv: [] }).on('error', ({ message }) => onError(message));
  return {
    post: (message, transfer) => worker.postMessage(message, transfer),
    listen: (receive) => worker.on('message', receive),
    terminate: () => worker.terminate(),
    setBusy: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
  };
}

/** It is never revoked, since WebKit reads it some time after the worker is made. */
let scriptUrl: string | undefined;

function spawnOnPage(onError: (reason: string) => void): Spawned {
  scriptUrl ??= URL.createObjectURL(new Blob([bootstrap], { type: 'text/javascript' }));
  const worker = new Worker(scriptUrl, { name: 'tensorcast' });
  worker.onerror = ({ message }) =>
    onError(message ?? "a Content-Security-Policy must allow 'blob:' in script-src and worker-src");
  return {
    post: (message, transfer) => worker.postMessage(message, transfer),
    listen: (receive) => worker.addEventListener('message', ({ data }) => receive(data)),
    terminate: () => worker.terminate(),
    setBusy() {},
  };
}

function codeOf(name: string, known: readonly string[]): Promise<[string, string][]> {
  const needed = new Set([name]);
  for (const each of needed) for (const required of chunks[each][0]) needed.add(required);
  const lacking = [...needed].filter((each) => !known.includes(each));
  return Promise.all(lacking.map(async (each): Promise<[string, string]> => [each, (await chunks[each][1]()).default]));
}

/** The worker's own address is a blob's, against which nothing can be resolved. */
const absolute = (location: string | URL): string => parseUrl(location, pageAddress())?.href ?? String(location);

/** A `File` loses its folder, and in Node its name, when it is cloned. */
function cloneable(source: ModelSource): ModelSource {
  if (typeof source === 'string' || source instanceof URL)
    return pageAddress() && source !== '' ? absolute(source) : String(source);
  const files = namedFiles(source);
  const byPath = new Map(files);
  return byPath.size === files?.length ? byPath : source;
}

export class ModelThread {
  readonly channel: Channel<WorkerHandlers>;
  readonly #worker: Spawned;

  /** `options` have been checked. */
  constructor(
    private readonly source: ModelSource,
    private readonly options: LoadOptions,
  ) {
    const isNode = typeof Worker === 'undefined';
    if (isNode && !globalThis.process?.getBuiltinModule)
      refuse('UNSUPPORTED_ENGINE', 'loadModel', 'this engine has no workers; Node needs version 20.16 or later');
    const onError = (reason: string): void =>
      this.stop(new TensorcastError('UNSUPPORTED_ENGINE', `the worker stopped: ${reason}`, 'loadModel'));
    this.#worker = (isNode ? spawnInNode : spawnOnPage)(onError);
    // As on the main thread, a callback that throws ends the load with that very error.
    const stopping = (error: unknown): undefined => void this.stop(error);
    const handlers: PageHandlers = {
      chunks: codeOf,
      onProgress: (...progress) =>
        void Promise.resolve()
          .then(() => options.onProgress?.(...progress))
          .catch(stopping),
      async resolveUrl(path) {
        const url = await options.resolveUrl?.(path);
        return typeof url === 'string' || url instanceof URL ? absolute(url) : url;
      },
    };
    this.channel = new Channel(this.#worker, handlers);
  }

  async load(): Promise<Description> {
    const { onProgress, resolveUrl, fetchOptions, ...rest } = this.options;
    const request = fetchOptions && {
      ...fetchOptions,
      headers: [...new Headers(fetchOptions.headers)],
      signal: undefined,
    };
    const options = { ...rest, fetchOptions: request, signal: undefined };
    await this.channel.call('start', wasmText);
    return this.channel.call('load', cloneable(this.source), options, {
      onProgress: Boolean(onProgress),
      resolveUrl: Boolean(resolveUrl),
    });
  }

  setBusy(isBusy: boolean): void {
    this.#worker.setBusy(isBusy);
  }

  /** Ends the worker at once, whatever it is doing, and rejects its calls. */
  stop(reason: unknown): void {
    this.channel.close(reason);
    this.#worker.terminate();
  }
}
