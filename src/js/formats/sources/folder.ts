import type { Fail } from '../failure.js';

/** What a folder needs while it reads one file. */
export interface Transfer {
  readonly signal: AbortSignal;
  /** Refusals that name the file. */
  readonly fail: Fail;
  /** Refuses the file for not being there, which alone lets a search go on to the next place. */
  missing(message: string): never;
  /** Reports how many of its bytes have come, and the size of the whole file if that is known. */
  reach(length: number, size?: number): void;
}

/** Where a model's files are: on a server, on disk or in memory. Paths are relative, with forward slashes. */
export interface Folder {
  /** The path or URL of a file, for a message. */
  locate(path: string): string;
  read(path: string, transfer: Transfer): Promise<Uint8Array>;
  /** Its files, if they were all given as one model's. */
  readonly paths?: readonly string[];
}

/** A file that may be a model's main one, and the folder that holds its other files. */
export interface Entry {
  readonly folder: Folder;
  readonly path: string;
}

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
