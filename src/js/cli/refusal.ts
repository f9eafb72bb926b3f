import { getSystemErrorMap } from 'node:util';
import { refuse } from '../runtime/errors.js';

/** Refuses what the command line asks for. */
export function reject(message: string): never {
  return refuse('INVALID_ARGUMENT', '', message);
}

/** Restates an operating system's error as "cannot ACTION: no space left on device". */
export function rejectSystemError(action: string, error: unknown): never {
  const { errno, code } = error as NodeJS.ErrnoException;
  if (errno === undefined) throw error;
  return reject(`cannot ${action}: ${getSystemErrorMap().get(errno)?.[1] ?? code}`);
}
