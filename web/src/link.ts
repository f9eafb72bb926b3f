// A link is `#v=1&view=NAME&field=value…`. A fragment is never sent to the server.

const VERSION = '1';

export const VIEW_NAMES = ['dtypes', 'rounding', 'weights', 'model', 'code'] as const;
export type ViewName = (typeof VIEW_NAMES)[number];

/** A view's settings, by the name of their control. */
export type Fields = Record<string, string>;

/** The Dtypes view when no link says otherwise. What a link leaves out keeps the default that links have always had. */
export const FIRST_SCREEN: Fields = { xDtype: 'text', y: 'size(x)', yDtype: 'text' };

export interface Link {
  view: ViewName;
  fields: Fields;
  /** Why the link could not be followed, if it could not. */
  problem?: string;
}

/** Defaults are written too, so that changing one later does not change what an old link shows. */
export function writeLink(view: ViewName, fields: Fields = {}): string {
  return `#${new URLSearchParams({ v: VERSION, view, ...fields })}`;
}

export function readLink(hash: string): Link {
  const start: Link = { view: 'dtypes', fields: {} };
  const query = hash.replace(/^#/, '');
  if (query === '') return start;
  const { v: version, view: name, ...fields } = Object.fromEntries(new URLSearchParams(query));
  if (version === undefined) return { ...start, problem: 'This link is incomplete, so the first screen is shown.' };
  if (version !== VERSION) {
    return { ...start, problem: `This link is in format ${version}, and this playground reads format ${VERSION}.` };
  }
  const view = VIEW_NAMES.find((known) => known === name);
  return view ? { view, fields } : { ...start, problem: 'This link names no view that this playground has.' };
}
