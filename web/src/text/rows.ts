// Rows without brackets: cells copied from a spreadsheet, CSV, or numbers typed with spaces between.
import { type Nested, parseItems } from './list.js';
import { quote, requireScalar } from './scalar.js';

const COMMA_GROUPED = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/;
const POINT_GROUPED = /^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$/;
const DECIMAL_COMMA = /^[+-]?\d+,\d+(e[+-]?\d+)?$/i;

const inRow = (row: number, rows: unknown[]) => (rows.length > 1 ? ` in row ${row + 1}` : '');

/** One array for each line that is not blank. Choices that the reader should know of are added to `notes`. */
export function parseRows(text: string, notes: string[]): Nested[][] {
  const lines = text.split(/\r\n?|\n/).filter((line) => /[^\s,;]/.test(line));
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
