// Reads stored values back into JavaScript.

import { release } from '../core/cells.js';
import { runOp } from '../core/eager.js';
import { opNamed } from '../core/op-table.js';
import { type Stored, sizeOf } from '../core/stored.js';
import type { DTypeInfo } from '../dtypes.js';
import { formatShape, refuse } from '../errors.js';
import { carrierOf, type Elements, elementsOf, type Scalar, type TypedArray } from './arrays.js';
import { stringReader } from './strings.js';

/** A scalar, or arrays of them nested to any depth. */
export type NestedArray<Element = Scalar> = Element | NestedArray<Element>[];

/** Engines end the process, with no error to catch, on plain arrays not far past this. */
const MAX_ARRAY_ITEMS = 10 ** 8;
/** Likewise when their heap is full, which takes 2 GB or more. */
const MAX_ARRAY_BYTES = 1.5e9;
/** V8 turns an array that is made longer than this into a slow dictionary. */
const MOST_PREALLOCATED = 2 ** 25;

/** About what V8 spends on the arrays of a shape, and on their elements. */
function footprintOf(shape: readonly number[], { kind, bits }: DTypeInfo): number {
  const [arrayBytes, slotBytes] = [48, 8];
  const boxBytes = kind === 'complex' ? 72 : kind === 'other' || (bits === 64 && kind !== 'float') ? 24 : 0;
  let [count, bytes] = [1, 0];
  for (const size of shape) {
    bytes += count * (arrayBytes + slotBytes * size);
    count *= size;
  }
  return bytes + count * boxBytes;
}

function withElements<T>(caller: string, stored: Stored, use: (elements: Elements) => T): T {
  const carrier = carrierOf(stored.type);
  if (carrier === stored.type) return use(elementsOf(stored));
  const wide = runOp(opNamed('cast', caller), [stored], carrier.number);
  try {
    return use(elementsOf(wide));
  } finally {
    release(wide.cell);
  }
}

export function readData(caller: string, stored: Stored): TypedArray | string[] {
  if (stored.type.name === 'string') return readNested(caller, stored, [sizeOf(stored.shape)]) as string[];
  return withElements(caller, stored, (all) => all.slice());
}

function nest(shape: readonly number[], elementAt: (index: number) => Scalar): NestedArray {
  let next = 0;
  const build = (axis: number): NestedArray => {
    if (axis === shape.length) return elementAt(next++);
    // An array that grows by pushing has room for 17 items at least.
    const items: NestedArray[] = new Array(shape[axis] <= MOST_PREALLOCATED ? shape[axis] : 0);
    for (let i = 0; i < shape[axis]; i++) items[i] = build(axis + 1);
    return items;
  };
  return build(0);
}

/** The values as nested arrays of `shape`, which has as many elements as the tensor. */
export function readNested(caller: string, stored: Stored, shape: readonly number[]): NestedArray {
  const filled = shape.includes(0) ? shape.slice(0, shape.indexOf(0)) : shape;
  if (sizeOf(filled) > MAX_ARRAY_ITEMS || footprintOf(shape, stored.type.info) > MAX_ARRAY_BYTES) {
    const limit = `${MAX_ARRAY_ITEMS} items and ${MAX_ARRAY_BYTES} bytes`;
    const problem = `shape ${formatShape(shape)} is past the limit of ${limit} in plain arrays`;
    refuse('LIMIT_EXCEEDED', caller, `${problem}; use data()`);
  }
  const { kind } = stored.type.info;
  if (kind === 'other') return nest(shape, stringReader(stored));
  return withElements(caller, stored, (all) => {
    if (kind === 'complex') return nest(shape, (i) => ({ re: all[2 * i] as number, im: all[2 * i + 1] as number }));
    return nest(shape, kind === 'bool' ? (i) => all[i] !== 0 : (i) => all[i]);
  });
}
