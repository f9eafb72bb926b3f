// The rules of lists, in which loops take their inputs and gather their results. An item that was never set is zeros.

import type { Arg, Value } from '../../graph/dispatch/bind.js';
import * as ops from '../../lib/ops.js';
import { zeroGradient } from '../gradient-types.js';
import type { Rules } from './rule.js';
import { integers, shapedLike, shapeOf } from './shapes.js';

const ANY_SHAPE = -1;

/** The gradient of an item, from a list of gradients. */
const itemOf = (g: Value, index: Arg, item: Value): Value =>
  ops.listGet(g, index, shapeOf(item), { dtype: item.dtype });

/** A list as long as `list`, for gradients of the same dtype as `g`. */
const blankLike = (list: Value, g: Value): Value =>
  ops.listReserve(integers(ANY_SHAPE), ops.listLength(list), undefined, { dtype: g.dtype });

const rowShapeOf = (x: Value): Value => ops.slice(shapeOf(x), integers([1]), integers([-1]));

export const listRules = (): Rules => ({
  'list.fromTensor': (g, { inputs: [x] }) => [() => shapedLike(ops.listStack(g, rowShapeOf(x), { dtype: x.dtype }), x)],
  'list.stack': (g) => [() => ops.listFromTensor(g, integers(ANY_SHAPE))],
  'list.push': (g, { inputs: [, item] }) => {
    const [rest, last] = ops.listPop(g, shapeOf(item), { dtype: item.dtype });
    return [() => rest, () => last];
  },
  'list.pop': (_, { outputs: [rest, item], gradients }) => [
    () => ops.listPush(gradients[0] ?? blankLike(rest, item), gradients[1] ?? zeroGradient(item)),
  ],
  'list.get': (g, { inputs: [list, index] }) => [() => ops.listSet(blankLike(list, g), index, g)],
  'list.set': (g, { inputs: [, index, item] }) => [
    () => ops.listSet(g, index, zeroGradient(item)),
    undefined,
    () => itemOf(g, index, item),
  ],
  'list.gather': (g, { inputs: [list, indices] }) => [
    () => {
      const [distinct, places] = ops.unique(indices);
      return ops.listScatter(blankLike(list, g), ops.unsortedSegmentSum(g, places, ops.size(distinct)), distinct);
    },
  ],
  'list.scatter': (g, { inputs: [, rows, indices] }) => [
    () => ops.listScatter(g, zeroGradient(rows), indices),
    () => shapedLike(ops.listGather(g, indices, rowShapeOf(rows), { dtype: rows.dtype }), rows),
  ],
  'list.add': (g) => [() => g, () => g],
});
