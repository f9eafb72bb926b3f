// Matches as RE2 does, following every alternative at once, so that no pattern in a model can take exponential time.
import { type Expression, Parser, refusePattern } from './parse.js';

/** A state of the automaton. */
type State =
  | { kind: 'character' | 'assertion'; pattern: RegExp; next: State }
  /** In order of preference. */
  | { kind: 'fork'; ways: State[] }
  | { kind: 'mark'; slot: number; next: State }
  | { kind: 'match' };

/** Where each group starts and ends. */
type Marks = readonly number[];

const MOST_STATES = 50_000;
/** A rewrite can name only the groups 0 to 9. */
const MARKED_GROUPS = 10;

function compile(pattern: string, whole: Expression): State {
  let states = 0;
  const build = (expression: Expression, next: State): State => {
    if (++states > MOST_STATES) refusePattern(pattern, `is past the limit of ${MOST_STATES} states`);
    switch (expression.kind) {
      case 'character':
        return { kind: 'character', pattern: expression.set, next };
      case 'assertion':
        return { kind: 'assertion', pattern: expression.test, next };
      case 'sequence':
        return expression.parts.reduceRight((rest, part) => build(part, rest), next);
      case 'choice':
        return { kind: 'fork', ways: expression.parts.map((part) => build(part, next)) };
      case 'group': {
        const { number, body } = expression;
        if (number >= MARKED_GROUPS) return build(body, next);
        return { kind: 'mark', slot: 2 * number, next: build(body, { kind: 'mark', slot: 2 * number + 1, next }) };
      }
      case 'repeat': {
        const { least, most, greedy, body } = expression;
        let start = next;
        for (let extra = most === Infinity ? 1 : most - least; extra > 0; extra--) {
          const fork: State = { kind: 'fork', ways: [next] };
          fork.ways.splice(greedy ? 0 : 1, 0, build(body, most === Infinity ? fork : start));
          start = fork;
        }
        for (let i = 0; i < least; i++) start = build(body, start);
        return start;
      }
    }
  };
  return build({ kind: 'group', number: 0, body: whole }, { kind: 'match' });
}

const widthAt = (text: string, at: number): number => ((text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1);

function holdsAt(pattern: RegExp, text: string, at: number): boolean {
  pattern.lastIndex = at;
  return pattern.test(text);
}

/** The leftmost match from `from` on, and of those the most preferred. */
function search(start: State, text: string, from: number): Marks | undefined {
  let found: Marks | undefined;
  let threads: [State, Marks][] = [];
  const seen = new Map<State, number>();
  for (let at = from; at <= text.length && (threads.length > 0 || !found); at += widthAt(text, at)) {
    if (!found) threads.push([start, []]);
    const pending = threads.reverse();
    threads = [];
    for (let thread = pending.pop(); thread; thread = pending.pop()) {
      const [state, marks] = thread;
      if (seen.get(state) === at) continue;
      seen.set(state, at);
      if (state.kind === 'match') {
        found = marks;
        break;
      }
      if (state.kind === 'fork') {
        for (let i = state.ways.length; i-- > 0; ) pending.push([state.ways[i], marks]);
      } else if (state.kind === 'mark') {
        pending.push([state.next, Object.assign([...marks], { [state.slot]: at })]);
      } else if (holdsAt(state.pattern, text, at)) {
        (state.kind === 'character' ? threads : pending).push([state.next, marks]);
      }
    }
  }
  return found;
}

/** Checks a pattern and a rewrite, and gives the function that replaces the first match of a text, or all. */
export function replacer(pattern: string, rewrite: string, all: boolean): (text: string) => string {
  const parser = new Parser(pattern);
  const start = compile(pattern, parser.parse());
  const fill = (text: string, marks: Marks): string =>
    rewrite.replace(/\\([\d\\])/g, (_, name) =>
      name === '\\' ? name : text.slice(marks[2 * name] ?? 0, marks[2 * name + 1] ?? 0),
    );
  // RE2 leaves the text alone if the rewrite names a group that the pattern lacks.
  if ([...rewrite.matchAll(/\\([\d\\])/g)].some(([, name]) => Number(name) > parser.groups)) return (text) => text;
  return (text) => {
    let [result, copied, latestEnd] = ['', 0, -1];
    for (let from = 0; from <= text.length; ) {
      const marks = search(start, text, from);
      if (!marks) break;
      // An empty match right after another is passed over.
      if (marks[1] === latestEnd) {
        from += widthAt(text, from);
        continue;
      }
      result += text.slice(copied, marks[0]) + fill(text, marks);
      from = copied = latestEnd = marks[1];
      if (!all) break;
    }
    return result + text.slice(copied);
  };
}
