// Variables, tables, assets and tensor arrays, whose handles are resolved while importing.

import type { Value } from '../../../../graph/dispatch/bind.js';
import type { GraphNode, PartialShape } from '../../../../graph/node.js';
import * as ops from '../../../../lib/ops.js';
import type { DType } from '../../../../runtime/data-type.js';
import type { Edge } from './edge.js';

/** A variable, or a table, which is a variable that holds a variant. */
export interface Cell {
  readonly kind: 'variable' | 'table';
  /** The same in the initializer's graph and in the model's. */
  readonly key: string;
  readonly dtype: DType;
  readonly shape: PartialShape;
  /** Its value once the model has loaded. */
  initial?: Edge;
  /** The session's variable, if it may change. Otherwise every read is `initial`, which can be folded and packed. */
  state?: GraphNode;
  /** The dtypes of a table's keys and values. */
  readonly entries?: readonly [DType, DType];
}

/** The path of a file in the model's assets folder. */
export interface Asset {
  readonly kind: 'asset';
  readonly name: string;
}

/** The handle of a TensorFlow 1 tensor array. Its elements travel as a list, in place of the flow value. */
export interface TensorArray {
  readonly kind: 'array';
  readonly dtype: DType;
  readonly elementShape: PartialShape;
  readonly grows: boolean;
}

/** An array of lists, each of which is the one in `pool` that its element of `picks` says. */
export interface ListArray {
  readonly kind: 'lists';
  readonly pool: readonly GraphNode[];
  readonly picks: GraphNode;
}

export type Resource = Cell | Asset | TensorArray | ListArray;

/** The list in an array that has one. */
export function pickList({ pool, picks }: ListArray): GraphNode {
  const lists = { dtype: 'variant' } as const;
  const all = pool.reduce((list: Value, item) => ops.listPush(list, item), ops.listReserve(-1, 0, undefined, lists));
  return ops.listGet(all, picks, -1, lists) as GraphNode;
}

export function isAsset(edge: Edge): edge is Edge & { value: Asset } {
  return edge.value !== undefined && 'kind' in edge.value && edge.value.kind === 'asset';
}
