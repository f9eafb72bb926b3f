import type { Value } from '../../../../graph/dispatch/bind.js';
import type { GraphNode } from '../../../../graph/node.js';
import * as ops from '../../../../lib/ops.js';
import type { Asset, Edge, ListArray } from './edge.js';

/** The list in an array that has one. */
export function pickList({ pool, picks }: ListArray): GraphNode {
  const lists = { dtype: 'variant' } as const;
  const all = pool.reduce((list: Value, item) => ops.listPush(list, item), ops.listReserve(-1, 0, undefined, lists));
  return ops.listGet(all, picks, -1, lists) as GraphNode;
}

export function isAsset(edge: Edge): edge is Edge & { value: Asset } {
  return edge.value !== undefined && 'kind' in edge.value && edge.value.kind === 'asset';
}
