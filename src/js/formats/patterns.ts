import { describe, quote } from '../runtime/errors.js';
import type { Fail } from './failure.js';

/** Chooses tensors by whole name. In a pattern, `*` is any text and `?` any one character. */
export interface Selection {
  /** Only the tensors that match one of these. Each must match some tensor. */
  include?: readonly string[];
  /** Not the tensors that match one of these, even if they are included. */
  exclude?: readonly string[];
}

/** Backtracks only to the last star, so that no name can make it slow. */
function matches(pattern: readonly string[], name: readonly string[]): boolean {
  let [at, star, resume] = [0, -1, 0];
  for (let i = 0; i < name.length; ) {
    if (pattern[at] === '*') [star, resume] = [at++, i];
    else if (pattern[at] === '?' || pattern[at] === name[i]) [at, i] = [at + 1, i + 1];
    else if (star >= 0) [at, i] = [star + 1, ++resume];
    else return false;
  }
  return pattern.slice(at).every((character) => character === '*');
}

/** The names that the patterns choose. `unmatched` hears of a pattern that matches nothing, which is likely a mistake. */
export function select(
  names: readonly string[],
  selection: Selection,
  unmatched: (option: keyof Selection, problem: string) => void,
  fail: Fail,
): Set<string> {
  const matching = (option: keyof Selection) => {
    const patterns = selection[option];
    if (patterns !== undefined && !(Array.isArray(patterns) && patterns.every((item) => typeof item === 'string'))) {
      fail(`${option} must be a list of patterns, such as ['*.bias'], not ${describe(patterns)}`, 'INVALID_ARGUMENT');
    }
    return patterns?.flatMap((pattern) => {
      const characters = [...pattern];
      const found = names.filter((name) => matches(characters, [...name]));
      if (found.length === 0) {
        unmatched(option, `${quote(pattern)} matches no tensor; a pattern covers the whole name, as in "*.bias"`);
      }
      return found;
    });
  };
  const chosen = new Set(matching('include') ?? names);
  for (const name of matching('exclude') ?? []) chosen.delete(name);
  return chosen;
}
