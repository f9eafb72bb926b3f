import type { Value } from '../graph/dispatch/bind.js';
import { EagerVariable, owners } from '../graph/eager-variable.js';
import { GraphNode } from '../graph/node.js';

/** Stands for one value, wherever it is used. All the values of an eager variable share one. */
export type Key = object;

export function keyOf(value: Value | EagerVariable): Key {
  if (value instanceof EagerVariable) return value;
  const own = value instanceof GraphNode ? (value.record.source ?? value) : value.storedFor('gradient');
  return owners.get(own) ?? own;
}
