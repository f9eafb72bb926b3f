import { bind, type Value } from '../dispatch/bind.js';
import { formatShape, refuse } from '../errors.js';
import type { PartialShape } from '../graph/node.js';

/** Whether two shapes could turn out to be the same. */
export function couldMatch(a: PartialShape, b: PartialShape): boolean {
  if (a === null || b === null) return true;
  return a.length === b.length && a.every((size, axis) => size === null || (b[axis] ?? size) === size);
}

/** The sum of one or more values of one shape, from left to right. */
export function addAll([first, ...rest]: readonly Value[]): Value {
  return rest.reduce((sum, next) => {
    if (couldMatch(sum.shape, next.shape)) return bind(sum.dtype === 'variant' ? 'list.add' : 'add', [sum, next]);
    const shapes = `${formatShape(sum.shape)} and ${formatShape(next.shape)}`;
    return refuse('INVALID_SHAPE', 'addN', `the inputs must have one shape, but have ${shapes}`);
  }, first);
}
