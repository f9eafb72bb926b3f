// Values nested in arrays, plain objects and maps.
import { refuse } from '../runtime/errors.js';

const MAX_DEPTH = 64;

/** `T` with `Leaf` in place of each thing that has a dtype. */
export type Nested<T, Leaf> = T extends { readonly dtype: unknown; readonly shape: unknown }
  ? Leaf
  : T extends ReadonlyMap<infer Key, infer Item>
    ? Map<Key, Nested<Item, Leaf>>
    : T extends object
      ? { -readonly [Key in keyof T]: Nested<T[Key], Leaf> }
      : T;

type Path = readonly unknown[];

function isPlainObject(value: unknown): value is object {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  // Each realm has an Object.prototype of its own.
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** The keys and items of a container, or undefined for a leaf. */
export function entriesOf(caller: string, value: unknown, depth: number): [unknown, unknown][] | undefined {
  if (depth > MAX_DEPTH) refuse('LIMIT_EXCEEDED', caller, `a value is cyclic, or nested over ${MAX_DEPTH} deep`);
  if (Array.isArray(value) || value instanceof Map) return [...value.entries()];
  return isPlainObject(value) ? Object.entries(value) : undefined;
}

/** The same nesting around other leaves. */
export function mapLeaves(
  caller: string,
  value: unknown,
  change: (leaf: unknown, path: Path) => unknown,
  path: Path = [],
): unknown {
  const entries = entriesOf(caller, value, path.length);
  if (entries === undefined) return change(value, path);
  for (const entry of entries) entry[1] = mapLeaves(caller, entry[1], change, [...path, entry[0]]);
  if (Array.isArray(value)) return entries.map(([, item]) => item);
  return value instanceof Map ? new Map(entries) : Object.fromEntries(entries);
}

export function leavesOf(caller: string, value: unknown): unknown[] {
  const leaves: unknown[] = [];
  mapLeaves(caller, value, (leaf) => leaves.push(leaf));
  return leaves;
}

/** The nesting of `like` around `leaves`. */
export function withLeaves(caller: string, like: unknown, leaves: readonly unknown[]): unknown {
  let next = 0;
  return mapLeaves(caller, like, () => leaves[next++]);
}

/** For each leaf of `like`, what `given` has in its place, which may itself be an array. Null stands for all below it. */
export function itemsAt(caller: string, name: string, likeIs: string, given: unknown, like: unknown): unknown[] {
  const collect = (item: unknown, pattern: unknown, depth: number): unknown[] => {
    const entries = entriesOf(caller, pattern, depth);
    if (entries === undefined) return [item];
    const items = item === undefined || item === null ? undefined : new Map(entriesOf(caller, item, depth));
    if (items && (items.size !== entries.length || !entries.every(([key]) => items.has(key)))) {
      const counts = `${items.size} items stand for ${entries.length}`;
      refuse('INVALID_ARGUMENT', caller, `${name} must be nested as ${likeIs}, with the same keys; ${counts}`);
    }
    return entries.flatMap(([key, inner]) => collect(items?.get(key), inner, depth + 1));
  };
  return collect(given, like, 0);
}
