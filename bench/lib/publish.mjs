import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { root, stop } from '../../scripts/lib/shell.mjs';

/** Puts a report into its page of the docs, between its markers, and into its charts. @param {import('./suite.js').Report} report */
export function publish({ page: file = 'performance.md', sections = {}, charts = {} }) {
  const path = join(root, 'docs', file);
  let page = readFileSync(path, 'utf8');
  for (const [name, text] of Object.entries(sections)) {
    const [open, close] = [`<!-- ${name} -->`, `<!-- /${name} -->`];
    const [start, end] = [page.indexOf(open), page.indexOf(close)];
    if (start < 0 || end < start) stop(`docs/${file} lacks the markers ${open} and ${close}`);
    page = `${page.slice(0, start)}${open}\n\n${text}\n\n${page.slice(end)}`;
  }
  writeFileSync(path, page);
  for (const [name, svg] of Object.entries(charts)) writeFileSync(join(root, `docs/performance-${name}.svg`), svg);
}
