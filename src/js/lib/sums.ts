import { bind, type Value } from '../graph/dispatch/bind.js';
import { couldMatch } from '../graph/dispatch/known.js';
import { formatShape, refuse } from '../runtime/errors.js';
import * as ops from './ops.js';

/** `x`, which a run refuses unless it has exactly that shape, where ops would broadcast it without a word. */
export function requireShape(x: Value, shape: Value, rule: string): Value {
  const own = ops.shape(x);
  // The two orders agree only if the lengths do too.
  const [first, second] = [ops.concat([own, [-1], shape], 0), ops.concat([shape, [-1], own], 0)];
  const holds = ops.assert(ops.equal(first, second), rule);
  return ops.reshape(x, ops.where(ops.reduceAll(holds), own, own));
}

/** `x`, checked against the shape of `other` in each run if a rank is unknown. Known ranks are worth no run's time. */
export function shapedLike(x: Value, other: Value): Value {
  return x.shape && other.shape ? x : requireShape(x, ops.shape(other), 'the inputs must have one shape');
}

/** The sum of one or more values of one shape, from left to right. */
export function addAll([first, ...rest]: readonly Value[]): Value {
  return rest.reduce((sum, next) => {
    if (couldMatch(sum.shape, next.shape))
      return bind(sum.dtype === 'variant' ? 'list.add' : 'add', [sum, shapedLike(next, sum)]);
    const shapes = `${formatShape(sum.shape)} and ${formatShape(next.shape)}`;
    return refuse('INVALID_SHAPE', 'addN', `the inputs must have one shape, but have ${shapes}`);
  }, first);
}
