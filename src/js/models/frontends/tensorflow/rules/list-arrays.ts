// The core's lists are scalars. An array of them is imported as integers that pick from a pool, which any op can move.

import { GraphNode } from '../../../../graph/node.js';
import * as ops from '../../../../lib/ops.js';
import type { Converter } from '../converters/converter.js';
import { type Edge, edgeOf, type ListArray } from '../import/edge.js';
import { pickList } from '../import/resources.js';
import type { Rule } from '../import/step.js';

export const MOVES_LISTS =
  /^(Pack|Unpack|Reshape|ExpandDims|Squeeze|Slice|StridedSlice|ConcatV2|Split|GatherV2|Tile|Transpose)$/;

function asListArray({ value }: Edge): ListArray | undefined {
  if (!(value instanceof GraphNode)) return value?.kind === 'lists' ? value : undefined;
  return value.dtype === 'variant' ? { kind: 'lists', pool: [value], picks: ops.identity(0) as GraphNode } : undefined;
}

/** `rule`, extended to inputs that are lists. */
export function movingLists(rule: Rule, convert: Converter): Rule {
  return (step) => {
    const arrays = step.inputs.map(asListArray);
    if (!arrays.some(Boolean)) return rule(step);
    let pool: GraphNode[] = [];
    const inputs = arrays.map((array, i) => {
      if (!array) return step.value(i);
      const picks = ops.add(array.picks, pool.length);
      step.importer.countNodes(2 * array.pool.length);
      pool = pool.concat(array.pool);
      return picks;
    });
    return ([convert(inputs, step.attrs)].flat() as GraphNode[]).map((picks) => {
      const array: ListArray = { kind: 'lists', pool, picks };
      step.importer.countNodes(pool.length);
      return picks.shape?.length === 0 ? step.output(pickList(array)) : edgeOf(array, step.sources);
    });
  };
}
