// Bracketed lists: JSON, Python lists and tuples, and NumPy's space-separated printout.
import { COMMA_GROUPED, DECIMAL_COMMA, POINT_GROUPED, quote, requireScalar, type Scalar } from './scalar.js';

export type Nested = Scalar | Nested[];

const CLOSERS = new Map([
  ['[', ']'],
  ['(', ')'],
]);
const MAX_RANK = 32;

/** In `1,234, 5,678` the commas with a space part the values, which suggests that the others belong to them. */
function checkCommas(text: string, where: string): void {
  for (const run of text.split(/[[\]()\n]/)) {
    const items = run.trim().split(/,\s+/);
    const withComma = items.filter((item) => /\d,\d/.test(item));
    const couldBeOne = (item: string) => [COMMA_GROUPED, POINT_GROUPED, DECIMAL_COMMA].some((form) => form.test(item));
    if (items.length > 1 && withComma.length > 0 && withComma.every(couldBeOne)) {
      throw new Error(
        `${quote(withComma[0])}${where} could be one number or several. Put a space after each comma, and use no thousands separator or decimal comma.`,
      );
    }
  }
}

/** The items of `text`, which is read as the inside of a list. `where` reads like " in row 2". */
export function parseItems(text: string, where = ''): Nested[] {
  checkCommas(text, where);
  const tokens = text.match(/[[\](),;]|[^\s[\](),;]+/g) ?? [];
  let next = 0;

  function readUntil(closer: string | undefined, depth: number): Nested[] {
    if (depth > MAX_RANK) throw new Error(`The brackets nest deeper than ${MAX_RANK}, the highest rank.`);
    const items: Nested[] = [];
    const separators = new Set<string>();
    while (tokens[next] !== closer) {
      if (items.length > 0) separators.add(tokens[next - 1] === ',' ? 'comma' : 'space');
      items.push(readItem(closer, depth, items.length > 0));
      if (tokens[next] === ',') next++;
    }
    next++;
    if (separators.size > 1 && !items.every(Array.isArray)) {
      throw new Error(
        `Both commas and spaces separate values${where}, so a comma could be a decimal mark. Use one separator, and a point for decimals.`,
      );
    }
    return items;
  }

  function readItem(closer: string | undefined, depth: number, followsItem: boolean): Nested {
    const token: string | undefined = tokens[next++];
    if (token === undefined) throw new Error(`A closing ${closer} is missing.`);
    if (token === ']' || token === ')') throw new Error(`A ${token} has no matching opening bracket.`);
    if (token === ',') throw new Error(`A value is missing before a comma${where}. Write nan or a number there.`);
    if (token === ';')
      throw new Error('A semicolon cannot separate values in brackets. Write rows as [[1, 2], [3, 4]].');
    if (CLOSERS.has(token)) {
      const items = readUntil(CLOSERS.get(token), depth + 1);
      // As in Python, (1) is a number and (1,) is a list.
      return token === '(' && items.length === 1 && tokens[next - 2] !== ',' ? items[0] : items;
    }
    if (followsItem && /^0\d\d(\.\d*)?$/.test(token)) {
      throw new Error(
        `${quote(token)}${where} looks like the end of a number with a thousands separator. Remove the separator.`,
      );
    }
    return requireScalar(token.replace(/^"(.+)"$/, '$1'), where);
  }

  return readUntil(undefined, 0);
}
