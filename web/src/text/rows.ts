// Rows without brackets: cells copied from a spreadsheet, CSV, or numbers typed with spaces between.
import { type Nested, parseItems } from './list.js';
import { COMMA_GROUPED, DECIMAL_COMMA, POINT_GROUPED, quote, requireScalar } from './scalar.js';

/** How accounts write a negative number. A comma inside makes it a tuple, unless it fills a cell. */
const NEGATIVE = /\(\s*([\d.]+)\s*\)|(?<=^|[\t;]) *\(([\d.,]+)\) *(?=[\t;])|(?<=[\t;]) *\(([\d.,]+)\) *$/gm;

const inRow = (row: number, rows: unknown[]) => (rows.length > 1 ? ` in row ${row + 1}` : '');

/** `(1,234.50)` is a negative amount in accounts, and a pair in Python. `(1,2)` is only ever the pair. */
export function checkParentheses(text: string): void {
  if (/\[|\(\s*\(/.test(text)) return;
  for (const [written, inside] of text.matchAll(/\(\s*([\d.]+,[\d.,]+)\s*\)/g)) {
    const hasDecimalComma = POINT_GROUPED.test(inside) || /^\d+,\d\d$/.test(inside);
    if (!hasDecimalComma && !COMMA_GROUPED.test(inside)) continue;
    const number = hasDecimalComma ? withDecimalPoint(inside) : inside.replaceAll(',', '');
    throw new Error(`${quote(written)} could be -${number} or [${inside.replaceAll(',', ', ')}]. Write one of those.`);
  }
}

/** Whether the text has no brackets but those round negative numbers. */
export function isTable(text: string): boolean {
  return !/[[\]()]/.test(text.replace(NEGATIVE, ''));
}

function withMinusSigns(text: string, notes: string[]): string {
  const [first] = text.match(NEGATIVE) ?? [];
  if (first === undefined) return text;
  const number = first.replace(/[()\s]/g, '');
  if (first.trim() === text.trim())
    throw new Error(`${quote(first)} could be ${number} or -${number}. Write one of those.`);
  notes.push(`Numbers in parentheses were read as negative: (${number}) is -${number}.`);
  return text.replace(NEGATIVE, (match) => `-${match.replace(/[()\s]/g, '')}`);
}

/** One array for each line that is not blank. Choices that the reader should know of are added to `notes`. */
export function parseRows(text: string, notes: string[]): Nested[][] {
  const lines = withMinusSigns(text, notes).split(/\r\n?|\n/);
  const filled = lines.map((line) => /[^\s,;]/.test(line));
  const rows = parseLines(
    lines.filter((_, row) => filled[row]),
    notes,
  );
  // Between rows of a table a blank line is spacing, but in a column it is a cell.
  const [first, last] = [filled.indexOf(true), filled.lastIndexOf(true)];
  const gap = filled.indexOf(false, first);
  if (gap > first && gap < last && rows.every((row) => row.length === 1)) {
    throw new Error(`The cell in row ${gap - first + 1} is empty. Write nan or a number there, or remove the line.`);
  }
  return rows;
}

function parseLines(lines: string[], notes: string[]): Nested[][] {
  const text = lines.join('\n');
  // A tab beside ", " only indents; it does not part cells.
  const delimiter = text.includes(';') ? ';' : text.includes('\t') && !/,\s/.test(text) ? '\t' : undefined;
  if (delimiter)
    return parseCells(
      lines.map((line) => line.split(delimiter)),
      notes,
    );

  const trimmed = lines.map((line) => line.trim());
  checkCommas(trimmed, notes);
  return trimmed.map((line, row) => {
    if (!/"[^"]*\d,\d/.test(line.replace(/"[^",]*"/g, ''))) return parseItems(line, inRow(row, lines));
    throw new Error(`A quoted cell${inRow(row, lines)} has a comma inside. Write numbers with a decimal point only.`);
  });
}

/** With no other separator, a comma may part two values or belong to one. */
function checkCommas(lines: string[], notes: string[]): void {
  const withComma = lines.filter((line) => line.includes(','));
  const [first] = withComma;
  if (first === undefined) return;
  const asList = `[${first.replaceAll(',', ', ')}]`;
  const ambiguous = (asNumber: string) =>
    new Error(`${quote(first)} could be one number or several. Write ${asNumber} or ${asList}.`);
  if (withComma.every((line) => COMMA_GROUPED.test(line))) throw ambiguous(first.replaceAll(',', ''));
  if (!withComma.every((line) => DECIMAL_COMMA.test(line) || POINT_GROUPED.test(line))) return;
  if (lines.length === 1 || withComma.length < lines.length) throw ambiguous(withDecimalPoint(first));
  notes.push(
    `The commas were read as separating two columns. If they are decimal marks, write ${withDecimalPoint(first)}.`,
  );
}

const withDecimalPoint = (cell: string) => cell.replaceAll('.', '').replace(',', '.');

function parseCells(rawRows: string[][], notes: string[]): Nested[][] {
  const rows = withoutEmptyEdges(rawRows.map((row) => row.map((cell) => cell.trim().replace(/^"(.*)"$/, '$1'))));
  const plain = numberStyle(rows.flat(), notes);
  return rows.map((cells, row) =>
    cells.map((cell, column) => {
      const where = ` in row ${row + 1}, column ${column + 1}`;
      if (cell === '') throw new Error(`The cell${where} is empty. Write nan or a number there.`);
      return requireScalar(plain(cell), where);
    }),
  );
}

/** A selection often takes in blank columns beside the numbers. */
function withoutEmptyEdges(rows: string[][]): string[][] {
  let start = Number.POSITIVE_INFINITY;
  let end = 0;
  for (const row of rows) {
    row.forEach((cell, column) => {
      if (cell === '') return;
      start = Math.min(start, column);
      end = Math.max(end, column + 1);
    });
  }
  return rows.map((row) => row.slice(start, end));
}

/** Works out from all the cells what a comma in one means, and gives the function that respells a cell. */
function numberStyle(cells: string[], notes: string[]): (cell: string) => string {
  const withComma = cells.find((cell) => /\d,\d/.test(cell));
  if (withComma === undefined) return (cell) => cell;
  const commaGroups = cells.every((cell) => !cell.includes(',') || COMMA_GROUPED.test(cell));
  const commaIsDecimal = cells.every(
    (cell) => !/[.,]/.test(cell) || DECIMAL_COMMA.test(cell) || POINT_GROUPED.test(cell),
  );
  if (commaGroups === commaIsDecimal) {
    throw new Error(
      `The comma in ${quote(withComma)} could be a decimal mark or a separator. Use a point for decimals, and no thousands separators.`,
    );
  }
  notes.push(`Commas were read as ${commaGroups ? 'thousands separators' : 'decimal marks'}.`);
  return commaGroups ? (cell) => cell.replaceAll(',', '') : withDecimalPoint;
}
