import { type ErrorCode, refuse } from '../runtime/errors.js';

/** Throws for a file or a part of one; the code is `INVALID_FILE` unless given. */
export type Fail = (message: string, code?: ErrorCode) => never;

const LONGEST_NAME = 300;

/** Refusals on behalf of a public function, or of a file on the command line. */
export function failFor(caller: string): Fail {
  return (message, code = 'INVALID_FILE') => refuse(code, caller, message);
}

/** Quotes a name in full: layers often differ only in their last few characters. */
export function quote(name: string): string {
  return JSON.stringify(name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME)}…` : name);
}

/** Refusals that also name a tensor. */
export function failIn(fail: Fail, name: string): Fail {
  return (message, code) => fail(`tensor ${quote(name)}: ${message}`, code);
}
