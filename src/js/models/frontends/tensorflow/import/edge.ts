// What flows between imported nodes: values, and handles that are resolved while importing.
import type { AnyNode, GraphNode, PartialShape } from '../../../../graph/node.js';
import type { DType } from '../../../../runtime/data-type.js';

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

/** One output of an imported node, or the fact that the node has run. */
export interface Edge {
  /** A handle is resolved while importing, and never reaches the graph. */
  readonly value: GraphNode | Resource | undefined;
  /** Whether it is known to lie in a branch that is never taken. */
  readonly isDead?: boolean;
  /**
   * The nodes to wait for, for one that needs this edge without reading a node of it. There are none unless effects or
   * branches lie behind it, so most control edges vanish and leave the optimizer a free hand.
   */
  readonly guards: readonly AnyNode[];
  /** What it needs, by which the unsupported ops behind an output are listed. A loop closes a cycle here. */
  readonly sources: Edge[];
  /** Whether its node only stands in for an op that cannot be run. */
  readonly isStandIn?: boolean;
  /** That op, unless the fault lies with one before it. */
  readonly unsupported?: string;
}

/** What a node of the file became. */
export interface Imported {
  readonly outputs: readonly Edge[];
  /** What a control edge from it stands for. */
  readonly done: Edge;
  /** The nodes that have its name in the graph, one for each output. */
  readonly visible?: readonly AnyNode[];
}

export const DEAD: Edge = { value: undefined, isDead: true, guards: [], sources: [] };

export function edgeOf(value: Edge['value'], sources: Edge[] = [], guards: readonly AnyNode[] = []): Edge {
  return { value, guards, sources };
}

export function guardsOf(edges: readonly Edge[]): AnyNode[] {
  return [...new Set(edges.flatMap(({ guards }) => guards))];
}

export const isGuarded = ({ guards }: Edge): boolean => guards.length > 0;

/** The unsupported ops that `edges` need, when the nodes in `fed` are given. */
export function unsupportedBehind(edges: Iterable<Edge>, fed: ReadonlySet<unknown> = new Set()): string[] {
  const reached = new Set(edges);
  const ops = new Set<string>();
  for (const edge of reached) {
    if (fed.has(edge.value)) continue;
    if (edge.unsupported) ops.add(edge.unsupported);
    for (const source of edge.sources) reached.add(source);
  }
  return [...ops].sort();
}
