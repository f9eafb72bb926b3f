import { checkOptions } from '../../runtime/arguments.js';
import { describe, refuse } from '../../runtime/errors.js';

/** Called as a model's files arrive. `fraction` never falls, and is 1 once, when they all have. */
export type ProgressListener = (fraction: number, bytesRead: number) => void;

/** How the files of a model or a checkpoint are read. */
export interface SourceOptions {
  /** Called as the files arrive, with a fraction from 0 to 1 and the bytes so far. */
  onProgress?: ProgressListener;
  /** Cancels the load, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Passed to every `fetch`, for headers or credentials. */
  fetchOptions?: RequestInit;
  /**
   * Keeps the files of a URL in the browser's Cache Storage, and uses them when the server has nothing newer or cannot
   * be reached.
   */
  cache?: boolean;
  /**
   * Gives, or promises, the URL of each file, for hosts that sign each one. `path` is relative to the model's folder, as
   * in `'variables/variables.index'`. Where it gives undefined, the file is fetched from beside the source.
   */
  resolveUrl?: (path: string) => string | URL | undefined | Promise<string | URL | undefined>;
}

export const SOURCE_OPTIONS = ['onProgress', 'signal', 'fetchOptions', 'cache', 'resolveUrl'] as const;

function hasValidHeaders({ headers }: RequestInit): boolean {
  try {
    return Boolean(new Headers(headers));
  } catch {
    // Its error would quote the header, which may be a token.
    return false;
  }
}

/** Checks the options of a function that reads a source. `others` names those that are its own to check. */
export function checkSourceOptions<Options extends SourceOptions>(
  caller: string,
  options: Options | undefined,
  others: readonly (keyof Options & string)[],
): Partial<Options> {
  const checked = checkOptions(caller, options, [...SOURCE_OPTIONS, ...others]);
  const { onProgress, fetchOptions, cache, resolveUrl, signal = fetchOptions?.signal ?? undefined } = checked;
  const check = (name: string, value: unknown, isRight: boolean, kind: string): void => {
    if (value === undefined || isRight) return;
    refuse(
      'INVALID_ARGUMENT',
      caller,
      `${name} must be ${kind}, not ${typeof value === 'string' ? 'a string' : describe(value)}`,
    );
  };
  check('onProgress', onProgress, typeof onProgress === 'function', 'a function');
  check('signal', signal, typeof signal?.throwIfAborted === 'function', 'an AbortSignal');
  check('fetchOptions', fetchOptions, typeof fetchOptions === 'object', 'an object');
  check('cache', cache, typeof cache === 'boolean', 'true or false');
  check('resolveUrl', resolveUrl, typeof resolveUrl === 'function', 'a function');
  if (fetchOptions && !hasValidHeaders(fetchOptions)) {
    refuse('INVALID_ARGUMENT', caller, 'fetchOptions.headers has a name or a value that HTTP does not allow');
  }
  return { ...checked, signal };
}
