// Reads RE2's syntax. Each set of characters becomes a JavaScript pattern for one character, which cannot backtrack.
import { describe, refuse } from '../../runtime/errors.js';

export type Expression =
  | { kind: 'character'; set: RegExp }
  /** A sticky pattern that matches nothing, such as a word boundary. */
  | { kind: 'assertion'; test: RegExp }
  | { kind: 'sequence' | 'choice'; parts: Expression[] }
  | { kind: 'group'; number: number; body: Expression }
  | { kind: 'repeat'; least: number; most: number; greedy: boolean; body: Expression };

const MOST_REPEATS = 1000;
const MOST_NESTING = 200;

const PERL_CLASSES: Record<string, string | undefined> = { d: '0-9', s: '\\t\\n\\f\\r ', w: '0-9A-Za-z_' };
const CONTROLS: Record<string, number | undefined> = { a: 7, f: 12, n: 10, r: 13, t: 9, v: 11 };
const BOUNDARIES: Record<string, string | undefined> = { A: '^', z: '$', b: '\\b', B: '\\B' };
const POSIX_CLASSES: Record<string, string | undefined> = {
  alnum: '0-9A-Za-z',
  alpha: 'A-Za-z',
  ascii: '\\0-\\x7f',
  blank: '\\t ',
  cntrl: '\\0-\\x1f\\x7f',
  digit: '0-9',
  graph: '!-~',
  lower: 'a-z',
  print: ' -~',
  punct: '!-/:-@\\[-`{-~',
  space: '\\t-\\r ',
  upper: 'A-Z',
  word: '0-9A-Za-z_',
  xdigit: '0-9A-Fa-f',
};

const escaped = (code: number): string => `\\u{${code.toString(16)}}`;

export function refusePattern(pattern: string, problem: string): never {
  return refuse('INVALID_ARGUMENT', 'strings.regexReplace', `the pattern ${describe(pattern)} ${problem}`);
}

export class Parser {
  groups = 0;
  private at = 0;
  private flags = new Set<string>();

  constructor(private readonly pattern: string) {}

  parse(): Expression {
    const expression = this.choice(0);
    return this.at < this.pattern.length ? this.fail('has an unmatched )') : expression;
  }

  private fail(problem: string): never {
    return refusePattern(this.pattern, problem);
  }

  /** Moves past a sticky pattern if it is next. */
  private take(sticky: RegExp): RegExpExecArray | null {
    sticky.lastIndex = this.at;
    const found = sticky.exec(this.pattern);
    if (found) this.at = sticky.lastIndex;
    return found;
  }

  private choice(depth: number): Expression {
    if (depth > MOST_NESTING) this.fail(`nests groups over ${MOST_NESTING} deep`);
    const alternatives: Expression[] = [];
    do {
      const parts: Expression[] = [];
      while (this.at < this.pattern.length && !'|)'.includes(this.pattern[this.at])) {
        const quoted = this.take(/\\Q(.*?)(?:\\E|$)/sy);
        const atoms = quoted
          ? [...quoted[1]].map((text) => this.literal(text.codePointAt(0) as number))
          : this.atom(depth);
        for (const atom of atoms) parts.push(atom);
        if (atoms.length > 0) parts.push(this.repeated(parts.pop() as Expression));
      }
      alternatives.push({ kind: 'sequence', parts });
    } while (this.take(/\|/y));
    return { kind: 'choice', parts: alternatives };
  }

  private repeated(body: Expression): Expression {
    const found = this.take(/(?:([*+?])|\{(\d+)(,(\d*))?\})(\?)?/y);
    if (!found) return body;
    const [, sign, first, range, last, lazy] = found;
    const least = sign ? Number(sign === '+') : Number(first);
    const most = sign === '?' ? 1 : sign || last === '' ? Infinity : Number(range ? last : first);
    if (least > Math.min(most, MOST_REPEATS) || (most > MOST_REPEATS && most < Infinity)) this.fail('has a bad count');
    return { kind: 'repeat', least, most, greedy: Boolean(lazy) === this.flags.has('U'), body };
  }

  /** Gives nothing for a change of flags. */
  private atom(depth: number): Expression[] {
    if (this.take(/[*+?]/y)) this.fail('repeats nothing');
    const opening = this.take(/\((?:\?([imsU]*)(?:-([imsU]+))?([:)])|\?P?<\w+>|(?!\?))/y);
    if (opening) return this.group(opening, depth);
    if (this.take(/\(/y)) this.fail('has a kind of group that RE2 lacks');
    const anchor = this.take(/[$^]|\\([AzbB])/y);
    if (anchor) {
      const line = anchor[0] === '^' ? '(?<![^\\n])' : '(?![^\\n])';
      const source = BOUNDARIES[anchor[1]] ?? (this.flags.has('m') ? line : anchor[0]);
      return [{ kind: 'assertion', test: new RegExp(source, 'y') }];
    }
    if (this.take(/\./y)) return [this.set(this.flags.has('s') ? '[^]' : '[^\\n]')];
    if (this.take(/\[/y)) return [this.bracketed()];
    const named = this.namedClass();
    return [named ? this.set(named) : this.literal(this.character())];
  }

  private group([, on = '', off = '', ending]: RegExpExecArray, depth: number): Expression[] {
    const outer = this.flags;
    this.flags = new Set([...outer, ...on].filter((flag) => !off.includes(flag)));
    if (ending === ')') return [];
    const number = ending ? 0 : ++this.groups;
    const body = this.choice(depth + 1);
    if (!this.take(/\)/y)) this.fail('lacks a )');
    this.flags = outer;
    return [ending ? body : { kind: 'group', number, body }];
  }

  private bracketed(): Expression {
    const negated = this.take(/\^/y);
    const members: string[] = [];
    do {
      const posix = this.take(/\[:(\^?)([a-z]+):\]/y);
      const named = posix ? `[${posix[1]}${this.posixClass(posix[2])}]` : this.namedClass();
      const first = named ? 0 : this.character();
      members.push(named ?? `[${escaped(first)}-${escaped(this.take(/-(?!\])/y) ? this.character() : first)}]`);
    } while (!this.take(/\]/y));
    return this.set(negated ? `(?!${members.join('|')})[^]` : members.join('|'));
  }

  private posixClass(name: string): string {
    return Object.hasOwn(POSIX_CLASSES, name) ? (POSIX_CLASSES[name] as string) : this.fail(`has no class ${name}`);
  }

  private namedClass(): string | undefined {
    const perl = this.take(/\\([dsw])/iy)?.[1];
    if (perl) return `[${perl < 'a' ? '^' : ''}${PERL_CLASSES[perl.toLowerCase()]}]`;
    const unicode = this.take(/\\([pP])(?:(\w)|\{(\^?)(\w+)\})/y);
    if (!unicode) return undefined;
    const name = unicode[2] ?? unicode[4];
    const negated = (unicode[1] === 'P') !== (unicode[3] === '^');
    return `\\${negated ? 'P' : 'p'}{${/^(?:Any|[CLMNPSZ][a-z]?)$/.test(name) ? name : `Script=${name}`}}`;
  }

  private character(): number {
    const code = this.take(/\\(?:x([\da-f]{2})|x\{([\da-f]{1,6})\}|(0[0-7]{0,2}|[1-7][0-7]{1,2}))/iy);
    if (code) return Number.parseInt(code[1] ?? code[2] ?? code[3], code[3] ? 8 : 16);
    const found = this.take(/\\([afnrtv])|\\([^\da-zA-Z])|([^\\])/uy) ?? this.fail('has a bad escape, or lacks a ]');
    return CONTROLS[found[1]] ?? ((found[2] ?? found[3]).codePointAt(0) as number);
  }

  private literal(code: number): Expression {
    return this.set(escaped(code));
  }

  private set(source: string): Expression {
    try {
      return { kind: 'character', set: new RegExp(source, this.flags.has('i') ? 'iuy' : 'uy') };
    } catch {
      return this.fail('has a bad range or an unknown class');
    }
  }
}
