// Inputs and outputs as messages. Each side has a heap of its own, so a tensor travels as a copy of its storage.
import { bytesOf } from '../runtime/core/cells.js';
import { allocateStored } from '../runtime/core/stored.js';
import { type DType, typeNamed } from '../runtime/dtypes.js';
import { describe, refuse, tagOf } from '../runtime/errors.js';
import { publish } from '../runtime/scope.js';
import { Tensor } from '../runtime/tensor.js';
import { type TypedArray, typeOfArray } from '../runtime/values/arrays.js';
import { Typed } from '../runtime/values/literal.js';
import type { Moved } from './channel.js';

const caller = 'model.run';
/** One more than a tensor's greatest rank, for the names around it. */
const DEEPEST = 33;

interface PackedTensor {
  readonly packedDType: DType;
  readonly shape: readonly number[];
  readonly storage: Uint8Array<ArrayBuffer>;
}

/** Copies the arrays, maps and objects of a value, with `change` of all else. */
function mapLeaves(value: unknown, change: (leaf: unknown) => unknown, depth = 0): unknown {
  if (typeof value !== 'object' || value === null || 'packedDType' in value) return change(value);
  if (depth > DEEPEST) refuse('INVALID_FEED', caller, `an input is cyclic, or nested over ${DEEPEST} deep`);
  const inner = (item: unknown): unknown => mapLeaves(item, change, depth + 1);
  const entries = (pairs: Iterable<[unknown, unknown]>) =>
    Array.from(pairs, ([key, item]) => [key, inner(item)] as const);
  if (Array.isArray(value)) return value.map(inner);
  if (tagOf(value) === 'Map') return new Map(entries(value as Map<unknown, unknown>));
  return tagOf(value) === 'Object' && !(value instanceof Typed)
    ? Object.fromEntries(entries(Object.entries(value)))
    : change(value);
}

/** Takes a snapshot, so the caller may at once dispose of its tensors or reuse its arrays. */
export function pack(given: unknown): Moved<unknown> {
  const transfer: ArrayBuffer[] = [];
  const copied = <T extends TypedArray>(array: T): T => {
    // A Buffer's own `slice` would give a view.
    const copy = Uint8Array.prototype.slice.call(array) as T;
    transfer.push(copy.buffer as ArrayBuffer);
    return copy;
  };
  const value = mapLeaves(given, (leaf) => {
    if (!/object|function|symbol/.test(typeof leaf) || leaf === null) return leaf;
    if (typeOfArray(leaf)) return copied(leaf as TypedArray);
    const tensor = leaf instanceof Typed && leaf.operand();
    if (!(tensor instanceof Tensor))
      return refuse('INVALID_FEED', caller, `an input must be a tensor or its values, not ${describe(leaf)}`);
    const stored = tensor.storedFor(caller);
    return { packedDType: tensor.dtype, shape: stored.shape, storage: copied(bytesOf(stored.cell)) };
  });
  return { value, transfer };
}

export function unpack({ value }: Moved<unknown>): unknown {
  return mapLeaves(value, (leaf) => {
    if (!Object.hasOwn(leaf ?? {}, 'packedDType')) return leaf;
    const { packedDType, shape, storage } = leaf as PackedTensor;
    const stored = allocateStored(caller, typeNamed(packedDType), shape, storage.length);
    bytesOf(stored.cell).set(storage);
    return publish(stored);
  });
}
