// Reads a tensor as people type or paste it.

import { afterCasts, chooseDType, type DTypeChoice, namedDType, scalarsOf } from './dtype.js';
import { type Nested, parseItems } from './list.js';
import { unwrap } from './printout.js';
import { checkParentheses, isTable, parseRows } from './rows.js';
import { quote } from './scalar.js';

const MAX_CHARACTERS = 500_000;

export interface PastedTensor {
  values: Nested;
  /** The dtype that the text names, as in `array([1, 2], dtype=int8)`. */
  dtype?: string;
  /** How something that could be read two ways was read. */
  notes: string[];
}

/** As {@link parseTensor}, with the dtype that the text implies, and the shape of a tensor with no values to show it. */
export function readTensor(input: string): PastedTensor & { choice: DTypeChoice; emptyShape?: number[] } {
  if (input.length > MAX_CHARACTERS) {
    throw new Error(`This is over ${MAX_CHARACTERS.toLocaleString('en-US')} characters. Open it as a file instead.`);
  }
  const printout = unwrap(respell(input));
  printout.dtype ??= scalarDType(input);
  const { text, shape } = printout;
  const notes: string[] = [];
  const isRows = isTable(text) && !printout.call;
  if (!isRows && !printout.call) checkParentheses(text);
  const items = isRows ? itemsOfRows(parseRows(text, notes), notes) : parseItems(text);
  if (items.length === 0) throw new Error('Type a number or a list, such as [1, 2, 3].');
  const written = items.length === 1 ? items[0] : items;
  checkRectangular(written);
  const isEmpty = shape?.includes(0) && scalarsOf(written).length === 0;
  const given = shape && !isEmpty ? reshape(written, shape) : written;
  const { values, choice } = afterCasts(printout, given, chooseDType(printout, given));
  const dtype = printout.casts?.length ? choice.dtype : namedDType(printout);
  return { values, dtype, notes, choice, emptyShape: isEmpty ? shape : undefined };
}

/** Throws an Error whose message names the cause and the fix. */
export function parseTensor(input: string): PastedTensor {
  const { values, dtype, notes } = readTensor(input);
  return { values, dtype, notes };
}

/** Reads a single real number. */
export function parseNumber(input: string): number {
  if (input.trim() === '') throw new Error('Type a number, such as 0.3.');
  const { values } = parseTensor(input);
  if (typeof values === 'number' || typeof values === 'bigint') return Number(values);
  throw new Error('Type one real number, such as 0.3.');
}

export function parseSeed(input: string): number {
  const seed = /^\s*[+\-−]?\d+\s*$/.test(input) ? parseNumber(input) : Number.NaN;
  if (!Number.isSafeInteger(seed)) throw new Error('A seed is a whole number of up to 15 digits.');
  return seed;
}

/** Gives each number one spelling, with no spaces or brackets inside it. */
function respell(input: string): string {
  const spaced = /(?<![\d.])\d{1,3}[\u00a0\u2009\u202f]\d{3}(?!\d)/.exec(input);
  // In brackets, these spaces come from a web page that showed a NumPy printout.
  if (spaced && !input.includes('[')) {
    throw new Error(
      `${quote(spaced[0])} could be one number or two. Remove the space, or put brackets round the list.`,
    );
  }
  return input
    .replace(/[\u200b\u200e\u200f\ufeff]/g, '')
    .replace(/[\u2010-\u2013\u2212]/g, '-')
    .replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize('NFKC'))
    .replace(/(?:^|\s)#(?: .*)?$/gm, '')
    .replace(/\bfloat\(['"]([+-]?\w+)['"]\)/g, '$1')
    .replace(/\b(?:np|numpy)\.(?:u?int|float|complex)\d+\(([^()[\]]*)\)/g, '$1')
    .replace(/\b(?:np|numpy|jnp|math|torch)\.(inf|nan|True|False)_?\b/gi, '$1')
    .replace(/([\d.]|inf|nan) +([+-]) *((?:[\d.]+(?:e[+-]?\d+)?|inf|nan)[ji])\b/g, '$1$2$3');
}

/** The dtype of NumPy's scalars, as in `[np.float32(1.0)]`, if they all have one. */
function scalarDType(input: string): string | undefined {
  const names = new Set(input.match(/\b(?:np|numpy)\.(?:u?int|float|complex)\d+(?=\()/g));
  return names.size === 1 ? [...names][0] : undefined;
}

/** As `tf.constant` does, fills the shape with a single value, or lays the values out in it. One size may be -1. */
function reshape(values: Nested, sizes: number[]): Nested {
  const scalars = scalarsOf(values);
  const countOf = (shape: number[]) => shape.reduce((count, size) => count * size, 1);
  const shape = sizes.map((size) => (size === -1 ? scalars.length / -countOf(sizes) : size));
  const fills = !Array.isArray(values) && countOf(shape) <= MAX_CHARACTERS;
  if (!shape.every((size) => Number.isInteger(size) && size > 0) || !(fills || countOf(shape) === scalars.length)) {
    throw new Error(`The text gives the shape [${sizes.join(', ')}], which does not fit its ${scalars.length} values.`);
  }
  let next = 0;
  const build = (axis: number): Nested =>
    axis === shape.length ? scalars[fills ? 0 : next++] : Array.from({ length: shape[axis] }, () => build(axis + 1));
  return build(0);
}

function itemsOfRows(rows: Nested[][], notes: string[]): Nested[] {
  if (rows.length === 1) return rows[0];
  if (rows.some((row) => row.length !== 1)) return rows;
  notes.push(`This column was read as shape [${rows.length}]. For [${rows.length}, 1], write [[1], [2], …].`);
  return rows.flat();
}

function checkRectangular(values: Nested): void {
  const shape: number[] = [];
  for (let first: Nested | undefined = values; Array.isArray(first); first = first[0]) shape.push(first.length);
  const describe = (length: number | undefined) => (length === undefined ? 'a single value' : `a list of ${length}`);
  const visit = (item: Nested, path: number[]) => {
    const length = Array.isArray(item) ? item.length : undefined;
    if (length !== shape[path.length]) {
      const place = path.map((index) => index + 1).join('.');
      throw new Error(
        `Rows must be equally long: row ${place} is ${describe(length)}, but the first is ${describe(shape[path.length])}.`,
      );
    }
    if (Array.isArray(item)) for (const [index, inner] of item.entries()) visit(inner, [...path, index]);
  };
  visit(values, []);
}
