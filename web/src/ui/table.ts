import { h, scrollable } from './dom.js';
import { formatCount } from './format.js';

export const MAX_ROWS = 2000;

export interface Row {
  name: string;
  /** Shown beneath the name. */
  remark?: string;
  cells: string[];
}

/** A table of named rows, whose first three columns are text and the rest numbers. */
export function table(label: string, headings: string[], rows: Row[]): HTMLElement {
  const line = ({ name, remark, cells }: Row) =>
    h(
      'tr',
      {},
      h('th', { scope: 'row' }, name, remark && h('span', { class: 'detail' }, remark)),
      ...cells.map((cell) => h('td', {}, cell)),
    );
  const head = h('thead', {}, h('tr', {}, ...headings.map((heading) => h('th', { scope: 'col' }, heading))));
  const body = h('tbody', {}, ...rows.slice(0, MAX_ROWS).map(line));
  return h(
    'div',
    {},
    scrollable(label, { class: 'table-frame' }, h('table', { class: 'tensors' }, head, body)),
    rows.length > MAX_ROWS &&
      h('p', { class: 'caption' }, `The first ${formatCount(MAX_ROWS)} are listed; the totals cover all.`),
  );
}
