import type { Fields } from './link.js';

/** One screen. It is made once and kept, so a loaded file or printed output survives a change of view. */
export interface View {
  element: HTMLElement;
  /** The settings now on screen. */
  fields(): Fields;
  /** Shows a link's settings, and returns the names of those it could not use. */
  restore(fields: Fields): string[];
}

/** What a view tells the shell. */
export interface Shell {
  /** The user altered a setting. */
  changed(): void;
  /** The settings are about to be replaced at one stroke, so Back should return to them. */
  leaving(): void;
}

export type CreateView = (shell: Shell) => View;
