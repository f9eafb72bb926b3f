// The positions of the seeded random streams, which a checkpoint keeps as JSON in its metadata.

import { SAVED_WORDS } from '../../api/random/python-random.js';
import type { SavedSeeds } from '../../api/random/seeds.js';
import { restoreSeeds, saveSeeds } from '../../api/random/seeds.js';
import type { Fail } from '../../formats/failure.js';
import { type Json, parseJson } from '../../formats/json.js';
import type { Positions, Session } from '../../graph/session.js';
import type { NameOf } from '../tracing/draws.js';
import { restoreDraws, saveDraws } from '../tracing/draws.js';
import type { Contents } from './contents.js';

export const STREAMS_KEY = 'tensorcast.random';

function functionNamesIn(contents: Contents): NameOf {
  const names = new WeakMap<object, string>(contents.names);
  return (variable) => names.get(variable);
}

/** Undefined if nothing is seeded. */
export function saveStreams(contents: Contents, session: Session | undefined): string | undefined {
  const saved = {
    ...saveSeeds(),
    functions: saveDraws(functionNamesIn(contents)),
    session: session?.positions() ?? {},
  };
  const isSeeded =
    saved.global || [saved.eager, saved.functions, saved.session].some((part) => Object.keys(part).length > 0);
  return isSeeded ? JSON.stringify(saved) : undefined;
}

function countOf(json: Json): number {
  const count = json.integer();
  return typeof count === 'number' && count >= 0 ? count : json.fail(`it is damaged: ${count} is no position`);
}

const mapFields = <T>(json: Json, read: (field: Json) => T): Record<string, T> =>
  Object.fromEntries(json.entries().map(([name, field]) => [name, read(field)]));

const positionsOf = (json: Json): Positions => mapFields(json, countOf);

function globalOf(json: Json): SavedSeeds['global'] {
  if (!json.isPresent) return undefined;
  const [seed, opSeeds] = [json.get('seed').text(), json.get('opSeeds').items().map(countOf)];
  return /^-?\d+$/.test(seed) && opSeeds.length === SAVED_WORDS
    ? { seed, opSeeds }
    : json.fail('it is damaged: its seed is wrong');
}

/** Checks what a file says now, and gives the function that restores it. */
export function readStreams(text: string, fail: Fail): (contents: Contents, session: Session | undefined) => void {
  const json = parseJson(text, fail);
  const seeds = { global: globalOf(json.get('global')), eager: positionsOf(json.get('eager')) };
  const [functions, ofSession] = [mapFields(json.get('functions'), positionsOf), positionsOf(json.get('session'))];
  return (contents, session) => {
    restoreSeeds(seeds);
    restoreDraws(functions, functionNamesIn(contents));
    session?.seek(ofSession);
  };
}
