import type { AnyNode, GraphNode } from '../../../../graph/node.js';
import type { Resource } from './resources.js';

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
