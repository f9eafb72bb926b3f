// The rules of lists, in which loops take their inputs and gather their results. An item that was never set is zeros.

import type { Value } from '../../graph/dispatch/bind.js';
import { bind, bindAll } from '../../graph/dispatch/bind.js';
import { zeroGradient } from '../gradient-types.js';
import type { Rules } from './rule.js';
import { integers, shapedLike, shapeOf } from './shapes.js';

const ANY_SHAPE = -1;

/** The gradient of an item, from a list of gradients. */
const itemOf = (g: Value, index: unknown, item: Value): Value =>
  bind('list.get', [g, index, shapeOf(item)], { dtype: item.dtype });

/** A list as long as `list`, for gradients of the same dtype as `g`. */
const blankLike = (list: Value, g: Value): Value =>
  bind('list.reserve', [integers(ANY_SHAPE), bind('list.length', [list])], { dtype: g.dtype });

const rowShapeOf = (x: Value): Value => bind('slice', [shapeOf(x), integers([1]), integers([-1])]);

export const listRules = (): Rules => ({
  'list.fromTensor': (g, { inputs: [x] }) => [
    () => shapedLike(bind('list.stack', [g, rowShapeOf(x)], { dtype: x.dtype }), x),
  ],
  'list.stack': (g) => [() => bind('list.fromTensor', [g, integers(ANY_SHAPE)])],
  'list.push': (g, { inputs: [, item] }) => {
    const [rest, last] = bindAll('list.pop', [g, shapeOf(item)], { dtype: item.dtype });
    return [() => rest, () => last];
  },
  'list.pop': (_, { outputs: [rest, item], gradients }) => [
    () => bind('list.push', [gradients[0] ?? blankLike(rest, item), gradients[1] ?? zeroGradient(item)]),
  ],
  'list.get': (g, { inputs: [list, index] }) => [() => bind('list.set', [blankLike(list, g), index, g])],
  'list.set': (g, { inputs: [, index, item] }) => [
    () => bind('list.set', [g, index, zeroGradient(item)]),
    undefined,
    () => itemOf(g, index, item),
  ],
  'list.add': (g) => [() => g, () => g],
});
