/** Three significant digits. @param {number} value */
export const figure = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 });

/** @param {number} value */
export const count = (value) => value.toLocaleString('en');

/** @param {number} value @param {string[]} units each 1,000 times the last */
function scaled(value, units) {
  const step = Math.max(0, Math.min(Math.floor(Math.log10(value) / 3), units.length - 1));
  return `${figure(value / 1000 ** step)} ${units[step]}`;
}

/** @param {number} nanoseconds */
export const duration = (nanoseconds) => scaled(nanoseconds, ['ns', 'µs', 'ms', 's']);

/** @param {number} bytes */
export const byteSize = (bytes) => scaled(bytes, ['B', 'kB', 'MB', 'GB']);

/** @param {string} target @param {boolean | undefined} met undefined if there was nothing to compare */
export const verdict = (target, met) => `${target}: ${met === undefined ? 'not measured' : met ? 'met' : '**missed**'}`;

/** A Markdown table that also lines up in a terminal; nothing when it has no rows. @param {string[]} header @param {string[][]} rows */
export function table(header, rows) {
  if (rows.length === 0) return '';
  const widths = header.map((title, column) => Math.max(3, title.length, ...rows.map((row) => row[column].length)));
  return [header, widths.map((width) => '-'.repeat(width)), ...rows]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`)
    .join('\n');
}

/** Joins the blocks of Markdown that are not empty. @param {string[]} blocks */
export const paragraphs = (...blocks) => blocks.filter(Boolean).join('\n\n');
