import { quote } from '../io/failure.js';
import { reject } from './refusal.js';
import { warn } from './terminal.js';

export interface Selection {
  include?: string[];
  exclude?: string[];
}

/** `*` is any run of characters and `?` any one; the pattern must match the whole name. */
function compile(pattern: string): RegExp {
  const escaped = pattern.replace(/[\\^$.+()[\]{}|]/g, '\\$&');
  return new RegExp(`^${escaped.replace(/\*+/g, '.*').replaceAll('?', '.')}$`, 'su');
}

/** The names that the patterns choose. A pattern that matches nothing is probably a mistake, so it is reported. */
export function select(names: readonly string[], { include, exclude = [] }: Selection): Set<string> {
  const matching = (option: string, patterns: string[], report: (message: string) => void) =>
    patterns.flatMap((pattern) => {
      const expression = compile(pattern);
      const matches = names.filter((name) => expression.test(name));
      if (matches.length === 0) {
        report(`${option} ${quote(pattern)} matches no tensor; a pattern covers the whole name, as in "*.bias"`);
      }
      return matches;
    });
  const chosen = new Set(include ? matching('--include', include, reject) : names);
  for (const name of matching('--exclude', exclude, warn)) chosen.delete(name);
  return chosen;
}
