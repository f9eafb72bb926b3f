// Variables, tables, assets and tensor arrays, whose handles are resolved while importing.
import type { DType } from '../../data-type.js';
import type { GraphNode, PartialShape } from '../../graph/node.js';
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
  /** A table's number of keys. */
  size?: GraphNode;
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

export type Resource = Cell | Asset | TensorArray;

export function isAsset(edge: Edge): edge is Edge & { value: Asset } {
  return edge.value !== undefined && 'kind' in edge.value && edge.value.kind === 'asset';
}
