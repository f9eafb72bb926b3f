// A trace builds in what it finds inside objects that it cannot feed, so it holds only while they stay the same.

import { Owned } from '../../runtime/owned.js';
import { Tensor } from '../../runtime/tensor.js';
import { Typed } from '../../runtime/values/literal.js';

type Path = readonly string[];

/** A value, and the keys that lead to it. */
type Found = readonly [Path, unknown];

const itemsOf = (holder: unknown): Record<string, unknown> =>
  Object(holder instanceof Map || holder instanceof Set ? [...holder] : holder);

const follow = (root: unknown, path: Path): unknown => path.reduce((holder, key) => itemsOf(holder)[key], root);

const isLeaf = (value: unknown): boolean =>
  typeof value !== 'object' || value === null || value instanceof Owned || ArrayBuffer.isView(value);

/** Everything that can be reached from `root` through properties, maps and sets. */
function contentsOf(root: unknown): Found[] {
  const found: Found[] = [[[], root]];
  const seen = new Set<unknown>();
  for (const [path, value] of found) {
    if (isLeaf(value) || seen.has(value)) continue;
    seen.add(value);
    const items = itemsOf(value);
    for (const [key, item] of Object.entries(items)) found.push([[...path, key], item]);
    if (Array.isArray(items)) found.push([[...path, 'length'], items.length]);
  }
  return found;
}

/** Whether its class has private fields or getters, behind which a tensor could change unseen. */
function hidesState(value: unknown): boolean {
  for (let own = isLeaf(value) ? null : Object.getPrototypeOf(value); own && Object.getPrototypeOf(own); ) {
    const hasGetter = Object.values(Object.getOwnPropertyDescriptors(own)).some(({ get }) => get !== undefined);
    if ((hasGetter && !(value instanceof Map || value instanceof Set)) || /this[.]#/.test(own.constructor)) return true;
    own = Object.getPrototypeOf(own);
  }
  return false;
}

/** What a call's `this`, and the class instances among its arguments, hold while the function is traced. */
export class HeldValues {
  #expected: Found[];
  #isCheckable = true;

  /** Make it before tracing, since the function may put a node in the place of a tensor. */
  constructor(self: unknown, instances: readonly unknown[]) {
    this.#expected = contentsOf([self === globalThis ? undefined : self, instances]).filter(
      ([, value]) => value instanceof Typed,
    );
  }

  /** Call it after tracing, with the tensors that were built in. */
  settle(instances: readonly unknown[], captured: ReadonlySet<unknown>): void {
    // Of `this`, which a function may never look at, only the tensors that it used count, and the variables.
    const matters = ([[side], value]: Found): boolean =>
      side === '1' || captured.has(value) || !(value instanceof Tensor);
    const contents = contentsOf([undefined, instances]).slice(2);
    const plain = contents.filter(([, value]) => isLeaf(value) && !(value instanceof Tensor));
    this.#expected = [...this.#expected.filter(matters), ...plain];
    this.#isCheckable = !contents.some(
      ([, value]) => ArrayBuffer.isView(value) || (captured.size > 0 && hidesState(value)),
    );
  }

  areUnchanged(self: unknown, instances: readonly unknown[]): boolean {
    const root = [self, instances];
    return this.#isCheckable && this.#expected.every(([path, value]) => Object.is(follow(root, path), value));
  }
}
