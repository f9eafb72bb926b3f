import { type Fail, failFor, quote } from '../failure.js';
import type { Folder } from './folder.js';

/** Called as a model's files arrive. `fraction` never falls, and is 1 once, when they all have. */
export type ProgressListener = (fraction: number, bytesRead: number) => void;

export interface LoadedFile {
  readonly bytes: Uint8Array;
  /** Refusals that name the file. */
  readonly fail: Fail;
}

const AT_ONCE = 16;
/** Sizes are estimates until the end: strings and compressed transfers are longer than announced. */
const NEARLY_DONE = 0.999;

/** Maps with several calls in flight, but not so many that a process runs out of open files. */
export async function inBatches<T, Result>(items: readonly T[], map: (item: T) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const work = async (): Promise<void> => {
    for (const [i, item] of queue) results[i] = await map(item);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return results;
}

/** Reads the files of one model, with progress and cancelling. */
export class Loader {
  readonly fail: Fail;
  bytesRead = 0;
  readonly #transfers = new AbortController();
  readonly #signal: AbortSignal | undefined;
  readonly #listener: ProgressListener | undefined;
  readonly #cancel = (): void => this.#transfers.abort(this.#signal?.reason);
  #expected = Number.POSITIVE_INFINITY;
  #fraction = 0;

  constructor(caller: string, signal?: AbortSignal, listener?: ProgressListener) {
    signal?.throwIfAborted();
    signal?.addEventListener('abort', this.#cancel);
    this.fail = failFor(caller);
    this.#signal = signal;
    this.#listener = listener;
  }

  failAt(location: string): Fail {
    return (message, code) => this.fail(`${location && `${quote(location)}: `}${message}`, code);
  }

  /** Refuses a path from a model's file that could lead out of its folder. */
  checkPath(folder: Folder, path: string): void {
    if (/^$|^\/|^[a-z][\w+.-]*:|[\\\0]|(^|\/)\.\.(\/|$)|\p{Surrogate}/iu.test(path)) {
      this.failAt(folder.locate(''))(`the model names the file ${quote(path)}, which is not inside its folder`);
    }
  }

  /** `isWholeModel` says that its size is all that progress has to wait for. */
  async read(folder: Folder, path: string, isWholeModel = false): Promise<LoadedFile> {
    const { signal } = this.#transfers;
    const fail = this.failAt(folder.locate(path));
    const before = this.bytesRead;
    const advance = (bytes: number, size?: number): void => {
      signal.throwIfAborted();
      if (isWholeModel && size) this.#expected = before + size;
      this.bytesRead += bytes;
      this.#fraction = Math.max(this.#fraction, Math.min(NEARLY_DONE, this.bytesRead / this.#expected));
      this.#listener?.(this.#fraction, this.bytesRead);
    };
    signal.throwIfAborted();
    const bytes = await folder.read(path, { signal, fail, advance });
    signal.throwIfAborted();
    return { bytes, fail };
  }

  /** Reads the files that a model names side by side. They should come to about `size` bytes. */
  readAll(folder: Folder, paths: readonly string[], size: number): Promise<LoadedFile[]> {
    for (const path of paths) this.checkPath(folder, path);
    this.#expected = this.bytesRead + Math.max(1, size);
    return inBatches(paths, (path) => this.read(folder, path));
  }

  /** Runs `load`, and stops whatever is still in flight if it fails. */
  async finish<T>(load: () => Promise<T>): Promise<T> {
    try {
      const result = await load();
      this.#listener?.(1, this.bytesRead);
      this.#signal?.throwIfAborted();
      return result;
    } finally {
      this.#signal?.removeEventListener('abort', this.#cancel);
      this.#transfers.abort();
    }
  }
}
