import type { Values, WorkName } from './works.mjs';

/** How one library is driven. `T` is its tensor. */
export interface Contender<T = unknown> {
  /** Makes an input resident, as a square matrix. */
  upload(values: Values, side: number): T;
  /** The works that the library can do. Each computes a fresh result in full; one with a single input ignores `b`. */
  works: { [name in WorkName]?: (a: T, b: T) => T | Promise<T> };
  read(result: T): ArrayLike<number>;
  free(tensor: T): void;
  /** For a library whose works only describe a result: gives the call that computes it. */
  compile?(description: T): Promise<() => Promise<T>>;
  /** Frees what `compile` made. */
  release?(): Promise<void>;
}

/** One inference, from a typed array to typed arrays. */
export type Inference = (values: Float32Array | Int32Array) => ArrayLike<number>[] | Promise<ArrayLike<number>[]>;

/** How one library loads a model. `folder` is a path or a URL, and ends in a slash. */
export type ModelLoader = (folder: string, model: { model: string; shape: number[] }) => Promise<Inference>;

/** The tensor of a peer, whose types are not installed, or a reply from another process. */
// biome-ignore lint/suspicious/noExplicitAny: see above
export type Untyped = any;
