import { quote, TensorcastError } from '../../runtime/errors.js';
import { type Fail, failFor, failWith } from '../failure.js';
import type { Folder } from './folder.js';
import type { SourceOptions } from './options.js';

/** The refusal of a file that is not there, as against one that could not be read. */
export class MissingFile extends TensorcastError {}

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
  /** Runs once all the files have been read and found sound. */
  afterLoading: (() => Promise<unknown>) | undefined;
  readonly #transfers = new AbortController();
  readonly #cancel = (): void => this.#transfers.abort(this.options.signal?.reason);
  #expected = Number.POSITIVE_INFINITY;
  #fraction = 0;

  /** `options` have been through `checkSourceOptions`. */
  constructor(
    readonly caller: string,
    readonly options: SourceOptions,
  ) {
    options.signal?.throwIfAborted();
    options.signal?.addEventListener('abort', this.#cancel);
    this.fail = failFor(caller);
  }

  /** Aborts when the load is cancelled, fails or is done. */
  get signal(): AbortSignal {
    return this.#transfers.signal;
  }

  failAt(location: string): Fail {
    return failWith(this.fail, { file: location });
  }

  missingAt(location: string): (message: string) => never {
    return (message) => {
      throw new MissingFile('INVALID_FILE', message, this.caller, { file: location });
    };
  }

  /** Opens the first of several places that has its file. Any other failure ends the search, or a stale model could stand in. */
  async firstPresent<Place, T>(
    places: readonly Place[],
    open: (place: Place) => Promise<T>,
    nothing: string,
  ): Promise<T> {
    const problems: string[] = [];
    for (const place of places) {
      try {
        return await open(place);
      } catch (error) {
        if (!(error instanceof MissingFile) || places.length === 1) throw error;
        problems.push(error.detail);
        this.bytesRead = 0;
      }
    }
    return this.fail(`${nothing}:\n  ${problems.join('\n  ')}`);
  }

  /** Refuses a path from a model's file that could lead out of its folder. */
  checkPath(folder: Folder, path: string): void {
    if (/^$|^\/|^[a-z][\w+.-]*:|[\\\0]|(^|\/)\.\.(\/|$)|\p{Surrogate}/iu.test(path)) {
      this.failAt(folder.locate(''))(`the model names the file ${quote(path)}, which is not inside its folder`);
    }
  }

  /** `isWholeModel` says that its size is all that progress has to wait for. */
  async read(folder: Folder, path: string, isWholeModel = false): Promise<LoadedFile> {
    const { signal } = this;
    const location = folder.locate(path);
    const fail = this.failAt(location);
    let reached = 0;
    const before = this.bytesRead;
    const reach = (length: number, size?: number): void => {
      signal.throwIfAborted();
      if (isWholeModel && size) this.#expected = before + size;
      // A transfer that starts over is not counted twice.
      this.bytesRead += Math.max(0, length - reached);
      reached = Math.max(reached, length);
      this.#fraction = Math.max(this.#fraction, Math.min(NEARLY_DONE, this.bytesRead / this.#expected));
      this.options.onProgress?.(this.#fraction, this.bytesRead);
    };
    signal.throwIfAborted();
    const bytes = await folder.read(path, { signal, fail, missing: this.missingAt(location), reach });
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
      await this.afterLoading?.();
      this.options.onProgress?.(1, this.bytesRead);
      this.options.signal?.throwIfAborted();
      return result;
    } finally {
      this.options.signal?.removeEventListener('abort', this.#cancel);
      this.#transfers.abort();
    }
  }
}
