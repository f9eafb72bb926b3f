import type { WeightsWarning } from 'tensorcast';
import { type Child, h } from './dom.js';
import { formatCount } from './format.js';

const MOST_SHOWN = 5;

/** The warnings that the command would print. */
export function warningList(warnings: readonly WeightsWarning[]): Child {
  const items = warnings
    .slice(0, MOST_SHOWN)
    .map(({ tensor, message, remedy }) =>
      h(
        'li',
        {},
        tensor !== undefined && h('bdi', {}, `${tensor}: `),
        remedy ? `${message}; ${remedy}.` : `${message}.`,
      ),
    );
  const hidden = warnings.length - items.length;
  if (hidden > 0) items.push(h('li', {}, `The command prints ${formatCount(hidden)} more.`));
  return items.length > 0 && h('ul', { class: 'notice warnings', 'aria-label': 'Warnings' }, ...items);
}
