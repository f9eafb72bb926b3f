// What a composition may ask of a value that is a tensor or a node.

import { release } from '../../runtime/core/cells.js';
import type { Stored } from '../../runtime/core/stored.js';
import { readData } from '../../runtime/values/decode.js';
import { GraphNode, type PartialShape } from '../node.js';
import type { Value } from './bind.js';

export function shapeOf(value: Value): PartialShape {
  return value.shape;
}

export function rankOf(value: Value): number | undefined {
  return value.shape?.length;
}

/** Lends the values if they are known now. A node that tells them can no longer be fed, so ask only when needed. */
export function withKnown<T>(value: Value, use: (stored: Stored) => T): T | undefined {
  if (!(value instanceof GraphNode)) return use(value.storedFor('constant'));
  const stored = value.graph.builder.pin(value);
  if (stored === undefined) return undefined;
  try {
    return use(stored);
  } finally {
    release(stored.cell);
  }
}

/** The elements as numbers in row-major order, if they are known now. See {@link withKnown}. */
export function knownNumbers(value: Value): number[] | undefined {
  return withKnown(value, (stored) => Array.from(readData('constant', stored) as ArrayLike<number>, Number));
}

/** Whether two shapes could turn out to be the same. */
export function couldMatch(a: PartialShape, b: PartialShape): boolean {
  if (a === null || b === null) return true;
  return a.length === b.length && a.every((size, axis) => size === null || (b[axis] ?? size) === size);
}
