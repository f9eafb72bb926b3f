// What the loader asks of each folder in frontends/.
import type { Json } from '../formats/json.js';
import type { Folder } from '../formats/sources/folder.js';
import type { LoadedFile, Loader } from '../formats/sources/loader.js';
import type { SourceOptions } from '../formats/sources/options.js';
import type { Program, Restore } from './program.js';

/** Options of {@link loadModel}. */
export interface LoadOptions extends SourceOptions {
  /** Chooses among the graphs of a SavedModel. The default is its only one, or else `['serve']`. */
  tags?: string | readonly string[];
  /**
   * Gives the same bits on every engine and processor. Without it, products use fused multiply-add where the engine has
   * it, which is faster, and may change their last bits.
   */
  reproducible?: boolean;
  /** A Keras model's own layers and functions, by the names in its file. A `Lambda` goes by its layer's name. */
  customObjects?: Readonly<Record<string, unknown>>;
}

/** The options that are not those of the source. */
export const LOAD_OPTIONS = ['tags', 'reproducible', 'customObjects'] as const;

/** The file that says what a model is. */
export interface MainFile extends LoadedFile {
  /** Its path or URL, for a message. */
  readonly name: string;
  /** Its first bytes, a character for each, to match magic numbers against. */
  readonly start: string;
  /** Its contents, if it is JSON. */
  readonly json: Json | undefined;
  /** Where the model's other files are. */
  readonly folder: Folder;
}

/** The exports of a frontend's index.ts. */
export interface Frontend {
  /** Reads the rest of the files through `loader`, and imports any library that this model needs. */
  read(file: MainFile, loader: Loader, options: LoadOptions): Program | Promise<Program>;
  /** Undoes `store` of its programs. */
  readonly restore?: Restore;
}
