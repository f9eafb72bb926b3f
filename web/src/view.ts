import type { Fields } from './link.js';

/** One screen. It is made once and kept, so a loaded file or printed output survives a change of view. */
export interface View {
  element: HTMLElement;
  /** The settings now on screen. */
  fields(): Fields;
  /** Shows a link's settings, and returns the names of those it could not use. */
  restore(fields: Fields): string[];
}

/** Makes a view, which calls `changed` whenever the user alters a setting. */
export type CreateView = (changed: () => void) => View;
