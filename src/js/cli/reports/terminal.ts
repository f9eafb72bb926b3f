import { quote } from '../../runtime/errors.js';
import type { WeightsWarning } from '../../shrink/weights/index.js';

/** Control characters, line separators and the marks that reorder text: a file's names must not steer the terminal. */
const UNPRINTABLE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;
/** Characters that take two columns, and none. */
const WIDE =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\u3000-\u303f\uff01-\uff60]/gu;
const COMBINING = /\p{Mn}/gu;
/** A longer cell pushes its own row out, not every row. */
const WIDEST_COLUMN = 100;

export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function print(lines: readonly string[]): void {
  process.stdout.write(`${lines.map(printable).join('\n')}\n`);
}

/** The escapes of `printable` are also JSON's, so the values are unchanged. */
export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2).split('\n'));
}

export function warn(message: string): void {
  process.stderr.write(`warning: ${printable(message)}\n`);
}

export function printWarnings(warnings: readonly WeightsWarning[]): void {
  for (const { tensor, message, remedy } of warnings) {
    warn(`${tensor === undefined ? '' : `${quote(tensor)}: `}${message}${remedy ? `; ${remedy}` : ''}`);
  }
}

function displayWidth(text: string): number {
  return [...text.replace(COMBINING, '').replace(WIDE, '..')].length;
}

/** Aligns rows under their headings. The first `textColumns` columns and the last are text; numbers lie between. */
export function formatTable(headings: string[], textColumns: number, rows: string[][]): string[] {
  const cells = [headings, ...rows].map((row) => row.map(printable));
  const widths = headings.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, Math.min(WIDEST_COLUMN, displayWidth(row[column]))), 0),
  );
  const align = (cell: string, column: number) => {
    const padding = ' '.repeat(Math.max(0, widths[column] - displayWidth(cell)));
    return column < textColumns || column === headings.length - 1 ? cell + padding : padding + cell;
  };
  return cells.map((row) => row.map(align).join('  ').trimEnd());
}

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(bytes + 1) / 3));
  return power ? `${(bytes / 1000 ** power).toFixed(1)} ${' kMGT'[power]}B` : `${bytes} B`;
}
