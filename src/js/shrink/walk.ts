// Walks a built graph.

import { closure } from '../graph/closure.js';
import type { AnyNode, GraphNode, Loop } from '../graph/node.js';
import type { BoundSignature } from '../models/program.js';

/** What `profile` calls a node. Inside a function, a node's own name is `call#call#layer#op`. */
export const layerName = ({ name }: AnyNode): string => name.split('#').at(-2) ?? name;

export const opOf = ({ record }: AnyNode): string => record.application?.op.name ?? '';

/** The loop that a node carries a value round, or is a result of. The carried values directly follow its start. */
export function loopOf({ record, graph, id }: AnyNode): Loop | undefined {
  if (record.kind !== 'carry') return record.loop;
  let start = id;
  while (graph.builder.records[start].kind === 'carry') start--;
  return graph.builder.records[start].loop;
}

/** The nodes whose values a node is made from. A loop's result needs only what is carried for it. */
export function operandsOf(node: AnyNode): readonly AnyNode[] {
  const { kind, operands } = node.record;
  const loop = loopOf(node);
  if (!loop) return operands;
  const position = (kind === 'carry' ? loop.carried : loop.last).indexOf(node as GraphNode);
  if (position < 0) return [...operands, ...loop.carried, loop.condition];
  return kind === 'carry'
    ? [...operands, loop.next[position], loop.condition, loop.last[position]]
    : [loop.carried[position]];
}

/** Tells which of `nodes` lie inside one of their loops. */
export function insideLoops(nodes: readonly AnyNode[]): (node: AnyNode) => boolean {
  const loops = [...new Set(nodes.flatMap(({ record }) => record.loop ?? []))];
  return ({ id }) => loops.some(({ start, end }) => start < id && id < end.id);
}

/** The nodes that read each of `nodes`, among those. */
export function readersOf(nodes: readonly AnyNode[]): (node: AnyNode) => readonly AnyNode[] {
  const readers = new Map<AnyNode, AnyNode[]>();
  for (const node of nodes) {
    for (const input of new Set(node.record.operands)) readers.get(input)?.push(node) ?? readers.set(input, [node]);
  }
  return (node) => readers.get(node) ?? [];
}

/** All that a run of a signature needs. */
export function nodesOf({ outputs }: BoundSignature): AnyNode[] {
  return closure([...outputs.values()], (node) => [...operandsOf(node), ...node.record.controls]);
}
