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

const MOST_NEAR_NAMES = 3;

/** The names that share most pairs of neighbouring letters with a pattern, the shortest first among equals. */
function nearNames(pattern: string, names: readonly string[]): string[] {
  const text = pattern.toLowerCase();
  const pairs = Array.from(text.slice(1), (_, i) => text.slice(i, i + 2));
  return [...new Set(names)]
    .map((name) => ({ name, shared: pairs.filter((pair) => name.toLowerCase().includes(pair)).length }))
    .sort((a, b) => b.shared - a.shared || a.name.length - b.name.length)
    .slice(0, MOST_NEAR_NAMES)
    .map(({ name }) => name);
}

/** The names that the patterns choose, by the name itself or by its alias. `unmatched` hears of a pattern that matches nothing, which is likely a mistake. */
export function select(
  names: readonly string[],
  selection: Selection,
  unmatched: (option: keyof Selection, problem: string) => void,
  fail: Fail,
  aliases: readonly string[] = names,
): Set<string> {
  const matching = (option: keyof Selection) => {
    const patterns = selection[option];
    if (patterns !== undefined && !(Array.isArray(patterns) && patterns.every((item) => typeof item === 'string'))) {
      fail(`${option} must be a list of patterns, such as ['*.bias'], not ${describe(patterns)}`, 'INVALID_ARGUMENT');
    }
    return patterns?.flatMap((pattern) => {
      const characters = [...pattern];
      const found = names.filter((name, i) => [name, aliases[i]].some((each) => matches(characters, [...each])));
      if (found.length === 0) {
        const near = nearNames(pattern, [...names, ...aliases])
          .map(quote)
          .join(', ');
        const advice = `a pattern covers the whole name, as in "*.bias"${near && `. The nearest are ${near}`}`;
        unmatched(option, `${quote(pattern)} matches no tensor; ${advice}`);
      }
      return found;
    });
  };
  const chosen = new Set(matching('include') ?? names);
  for (const name of matching('exclude') ?? []) chosen.delete(name);
  return chosen;
}
