/** What the page gives the sandboxed worker. */
export interface Program {
  code: string;
  /** The files of the sample, for code that names this global. */
  sampleModel?: Map<string, Blob>;
}

/** What the sandboxed worker tells the page. `failed` ends the run. After `finished`, only an event can wake the program. */
export type Report =
  | { kind: 'log' | 'error' | 'failed'; text: string }
  | { kind: 'point'; text: string; value: number }
  | { kind: 'finished' };

/** The worker's global through which every awaited value passes. */
export const WATCH = '__watch';
export const MAX_POINTS = 100_000;

/** A run prints no more than this many entries, so that a loop cannot flood the page. */
export const MAX_ENTRIES = 1000;
export const MAX_ENTRY_LENGTH = 20_000;

/** The user's code as the script that runs, with every line where it was. */
export const asProgram = (code: string): string => `(async () => { 'use strict'; ${code}\n})()`;
