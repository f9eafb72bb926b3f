import { checkInteger } from '../arguments.js';
import { core } from '../core/core.js';
import { installRelaxedKernels } from '../core/relaxed.js';
import { refuse } from '../errors.js';
import { startNodeWorker, startWebWorker } from './workers.js';

/** What the threaded build and shared-core.ts add to the core. */
interface ThreadedCore {
  readonly wasmBinary: Uint8Array<ArrayBuffer>;
  readonly wasmMemory: WebAssembly.Memory;
  workerEntry(): number;
  addThread(): number;
}

const CALLER = 'startThreads';
const MOST_THREADS = 64;
/** More seldom help one inference, and often land on a processor's slow cores. */
const MOST_BY_DEFAULT = 8;

let running = 1;
let starting: Promise<unknown> | undefined;

const inNode = (): boolean => typeof globalThis.process?.getBuiltinModule === 'function';

function checkPlatform(): void {
  if (inNode() || globalThis.crossOriginIsolated) return;
  const remedy = globalThis.process?.versions?.node
    ? 'threads need Node 20.16 or later'
    : "this page is not cross-origin isolated; serve it over HTTPS or from localhost, with the headers 'Cross-Origin-" +
      "Opener-Policy: same-origin' and 'Cross-Origin-Embedder-Policy: require-corp'";
  refuse('UNSUPPORTED_ENGINE', CALLER, `${remedy}. Everything else works meanwhile, on one thread`);
}

async function growTo(count: number): Promise<number> {
  if (count <= running) return running;
  const threaded = core as unknown as ThreadedCore;
  const setup = {
    module: await WebAssembly.compile(threaded.wasmBinary),
    memory: threaded.wasmMemory,
    relaxed: installRelaxedKernels(),
  };
  const started = Array.from({ length: count - running }, async () => {
    const enter = await (inNode() ? startNodeWorker : startWebWorker)(setup).catch((error: unknown) =>
      refuse('UNSUPPORTED_ENGINE', CALLER, `a worker did not start: ${error}`),
    );
    const stackTop = threaded.addThread() || refuse('OUT_OF_MEMORY', CALLER, "there is no room for a thread's stack");
    enter(threaded.workerEntry(), running++, stackTop);
  });
  await Promise.all(started);
  return running;
}

/**
 * Shares later work among `count` threads, the caller's included, and gives how many there are. The default is one for
 * each core, up to 8. Results keep their bits. A later call can add threads, but none is ever stopped.
 */
export async function startThreads(count?: number): Promise<number> {
  if (count !== undefined && (checkInteger(CALLER, 'count', count) < 1 || count > MOST_THREADS)) {
    refuse('INVALID_ARGUMENT', CALLER, `count must be from 1 to ${MOST_THREADS}, not ${count}`);
  }
  if (count === 1) return running;
  checkPlatform();
  const cores = inNode() ? process.getBuiltinModule('os').availableParallelism() : navigator.hardwareConcurrency;
  const grow = (): Promise<number> => growTo(Number(count ?? Math.min(cores, MOST_BY_DEFAULT)));
  const grown = starting ? starting.then(grow, grow) : grow();
  starting = grown;
  return grown;
}
