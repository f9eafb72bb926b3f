import { recall, remember } from '../session.js';

const FIRST_TITLE = 'Your code';
const keyOf = (index: number) => `draft.${index}`;

/** The user's programs. Changing an example or following a link starts another, so none is ever written over. */
export class Drafts {
  private readonly texts: string[] = [];

  constructor() {
    for (let text = recall(keyOf(0)); text !== undefined; text = recall(keyOf(this.texts.length)))
      this.texts.push(text);
    if (this.texts.length === 0) this.texts.push('');
  }

  /** Each program by its title. */
  entries(): [title: string, text: string][] {
    return this.texts.map((text, index) => [index ? `${FIRST_TITLE} ${index + 1}` : FIRST_TITLE, text]);
  }

  /** Saves under `title` if that is a draft, and otherwise as a new one. Gives the title used. */
  save(text: string, title?: string): string {
    const own = this.entries().findIndex(([known]) => known === title);
    const index = own >= 0 ? own : [...this.texts, ''].indexOf('');
    this.texts[index] = text;
    remember(keyOf(index), text);
    return this.entries()[index][0];
  }
}
