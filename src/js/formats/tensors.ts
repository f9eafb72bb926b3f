import { fromBytes } from '../api/creation.js';
import { eagerly } from '../graph/dispatch/context.js';
import { type TensorLike, toTensor } from '../graph/dispatch/to-tensor.js';
import type { DType } from '../runtime/dtypes.js';
import { describe, quote, tagOf } from '../runtime/errors.js';
import type { Tensor } from '../runtime/tensor.js';
import { type Fail, failFor, failIn, onBehalfOf } from './failure.js';

/** Tensors by name, as the writers take them. */
export type NamedTensors = ReadonlyMap<string, TensorLike> | Readonly<Record<string, TensorLike>>;

export function isSizeList(value: unknown): value is number[] {
  return Array.isArray(value) && value.every((size) => Number.isSafeInteger(size) && size >= 0);
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return tagOf(value) === 'Object';
}

/** An eager tensor from a file's bytes, even inside a graph. */
export function loadTensor(bytes: Uint8Array, dtype: DType, shape: readonly number[], fail: Fail): Tensor {
  return onBehalfOf(fail, () => eagerly(() => fromBytes(bytes, dtype, shape)));
}

/** Loads every entry or none. */
export function loadAll<Entry extends { name: string }>(
  entries: readonly Entry[],
  load: (entry: Entry) => Tensor,
): Map<string, Tensor> {
  const tensors = new Map<string, Tensor>();
  try {
    for (const entry of entries) tensors.set(entry.name, load(entry));
    return tensors;
  } catch (error) {
    for (const tensor of tensors.values()) tensor.dispose();
    throw error;
  }
}

/** Refuses what UTF-8 cannot hold, which would be written as something else. */
export function checkText(what: string, text: unknown, fail: Fail): string {
  if (typeof text !== 'string') return fail(`${what} must be a string, not ${describe(text)}`, 'INVALID_ARGUMENT');
  if (/\p{Surrogate}/u.test(text)) fail(`${what} has a lone surrogate: ${quote(text)}`, 'INVALID_ARGUMENT');
  return text;
}

/** The entries of a `Map` or plain object. */
export function namedEntries(what: string, value: unknown, fail: Fail): [string, unknown][] {
  const isMap = tagOf(value) === 'Map';
  // An instance of a class, such as one Tensor, is not a collection.
  if (!isMap && !(isRecord(value) && !Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype))) {
    fail(
      `${what} must be a Map or a plain object, such as { name: value }, not ${describe(value)}`,
      'INVALID_ARGUMENT',
    );
  }
  const entries = isMap ? [...(value as Map<unknown, unknown>)] : Object.entries(value as object);
  return entries.map(([name, item]) => [checkText(`a name in ${what}`, name, fail), item]);
}

/** A writer's `tensors` argument. Call it inside `tidy`. */
export function namedTensors(caller: string, tensors: NamedTensors): { name: string; tensor: Tensor }[] {
  const fail = failFor(caller);
  return namedEntries('tensors', tensors, fail).map(([name, value]) => ({
    name,
    tensor: onBehalfOf(failIn(fail, name), () => toTensor(caller, value as TensorLike)),
  }));
}
