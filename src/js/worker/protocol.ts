// What a page and its worker may ask of each other.
import type { ModelSource } from '../formats/sources/source.js';
import type { ProfileEntry } from '../graph/profile.js';
import type { LoadOptions } from '../models/frontend.js';
import type { Model, ModelRunOptions } from '../models/model.js';
import type { Moved } from './channel.js';

export type Description = Pick<Model, 'inputs' | 'outputs' | 'signatures' | 'metadata'> & {
  readonly hasState: boolean;
};

/** The options of a load that are functions, and so stay on the page. */
export interface Callbacks {
  readonly onProgress: boolean;
  readonly resolveUrl: boolean;
}

export type PageHandlers = {
  /** The code of a chunk and of all that it requires, but for those that are `known`. */
  chunks(name: string, known: readonly string[]): Promise<[name: string, code: string][]>;
  onProgress(fraction: number, bytesRead: number): void;
  resolveUrl(path: string): Promise<string | undefined>;
};

export type WorkerHandlers = {
  start(wasmText: unknown): void;
  load(source: ModelSource, options: LoadOptions, callbacks: Callbacks): Promise<Description>;
  run(inputs: Moved<unknown>, options: ModelRunOptions): Moved<unknown>;
  profile(inputs: Moved<unknown>, options: ModelRunOptions): ProfileEntry[];
  resetState(): void;
};
