import { checkFunction, checkSynchronous } from './arguments.js';
import { beginCall, enforceBudget, suspendBudget } from './core/cells.js';
import type { Stored } from './core/stored.js';
import { Owned } from './owned.js';
import { Tensor } from './tensor.js';

/** What `tidy` frees: a tensor, or something that holds tensors. */
export interface Scoped {
  readonly isScoped: boolean;
  exempt(): void;
  dispose(): void;
}

/** The tensors made in one `tidy`. */
class Scope {
  tensors: Scoped[] = [];
  private sweepAt = 1024;

  add(tensor: Scoped): void {
    if (this.tensors.push(tensor) < this.sweepAt) return;
    // A long loop that disposes of its own tensors must not pile them up here.
    this.tensors = this.tensors.filter((made) => made.isScoped);
    this.sweepAt = 1024 + 2 * this.tensors.length;
  }
}

let current: Scope | undefined;

/** Hands a result to the user, and to the innermost `tidy`. */
export function publish(stored: Stored): Tensor {
  const tensor = new Tensor(stored);
  current?.add(tensor);
  return tensor;
}

const holders = new WeakSet<object>();

/** Has `tidy` and `keep` treat an object as they treat a tensor. */
export function addToScope(holder: Scoped): void {
  holders.add(holder);
  current?.add(holder);
}

/** Runs `fn`, and appends what it made to `made`, for the caller to free in place of any `tidy`. */
export function collecting<T>(made: Scoped[], fn: () => T): T {
  const outer = current;
  const scope = new Scope();
  current = scope;
  try {
    return fn();
  } finally {
    current = outer;
    for (const tensor of scope.tensors) made.push(tensor);
  }
}

/** Every object that can be reached through arrays, maps, sets and properties. */
function objectsIn(value: unknown): Set<unknown> {
  const found = new Set<unknown>();
  const note = (item: unknown): void => {
    if (typeof item === 'object' && item !== null && !ArrayBuffer.isView(item)) found.add(item);
  };
  note(value);
  for (const item of found) {
    if (item instanceof Owned) continue;
    if (item instanceof Map) for (const key of item.keys()) note(key);
    const isCollection = Array.isArray(item) || item instanceof Map || item instanceof Set;
    (isCollection ? item : Object.values(item as object)).forEach(note);
  }
  return found;
}

/**
 * Runs a synchronous function and frees the tensors that it made, also when it throws. Those that it returns, alone or
 * inside arrays, objects, maps and sets, are left to the caller.
 * @example
 * ```js
 * tf.tidy(() => tf.sqrt(tf.reduceSum(tf.square([3.5, 12])))).item(); // => 12.5
 * ```
 */
export function tidy<T>(fn: () => T): T {
  checkFunction('tidy', fn);
  beginCall();
  enforceBudget('tidy');
  const outer = current;
  const scope = new Scope();
  let result: T | undefined;
  let returned: Set<unknown> | undefined;
  current = scope;
  suspendBudget(1);
  try {
    result = fn();
    if (result instanceof Tensor) return result;
    checkSynchronous('tidy', result);
    if (scope.tensors.length > 0) returned = objectsIn(result);
    return result;
  } finally {
    suspendBudget(-1);
    current = outer;
    for (const tensor of scope.tensors) {
      if (tensor === result || returned?.has(tensor)) outer?.add(tensor);
      else if (tensor.isScoped) tensor.dispose();
    }
  }
}

/** Exempts a tensor, or each one inside a collection, from every `tidy`, and gives it back. */
export function keep<T>(value: T): T {
  for (const item of objectsIn(value)) {
    if (item instanceof Tensor || holders.has(item as object)) (item as Scoped).exempt();
  }
  return value;
}

/** Frees a tensor, or each tensor, variable, model, session and graph inside arrays, objects, maps and sets. */
export function dispose(value: unknown): void {
  for (const item of objectsIn(value)) if (item instanceof Owned) (item as Partial<Disposable>)[Symbol.dispose]?.();
}
