import { writeLink } from '../link.js';
import { copyOnClick } from './copy.js';
import { h, scrollable } from './dom.js';

/** The code behind a result, to copy or to open in the Code view. `expression` is what gets printed there. */
export function snippet(setup: string[], expression: string): HTMLElement {
  const shown = [...setup, `${expression};`].join('\n');
  const program = ["import * as tf from 'tensorcast';", '', ...setup, `console.log(${expression});`, ''].join('\n');
  const copy = h('button', { type: 'button', class: 'quiet', 'aria-live': 'polite' }, 'Copy code');
  copyOnClick(copy, () => program);
  return h(
    'div',
    { class: 'snippet' },
    scrollable('Code', { class: 'code-block' }, shown),
    h(
      'div',
      { class: 'snippet-actions' },
      copy,
      h('a', { href: writeLink('code', { code: program }) }, 'Open in editor'),
    ),
  );
}
