import { describe, type ErrorCode, refuse } from '../runtime/errors.js';
import { Tensor } from '../runtime/tensor.js';
import type { Builder } from './builder.js';
import { type AnyNode, GraphNode, SparseNode } from './node.js';

export const RUN = 'session.run';
/** How deep fetches and feed keys may nest. It also ends cycles. */
export const MAX_NESTING = 100;
const MOST_LISTED = 30;

function byName(builder: Builder, name: string): AnyNode | SparseNode | undefined {
  const { all } = builder.names;
  // TensorFlow writes 'x:0' for the output of 'x', and `{ [node]: value }` has the node's printed form as its key.
  const bare = name.replace(/:0$/, '');
  const printed = all.get(/^\w+Node\('(.*)'(?:, dtype=[^']*)?\)$/s.exec(name)?.[1] ?? '');
  return all.get(name) ?? all.get(bare) ?? (String(printed) === name ? printed : builder.resolve?.(bare));
}

/** The node that a fetch or the key of a feed means. */
export function lookUp(builder: Builder, key: unknown, role: 'feed' | 'fetch' | 'find'): AnyNode | SparseNode {
  if (key instanceof GraphNode || key instanceof SparseNode) {
    builder.checkOwns(RUN, key);
    return key;
  }
  const code: ErrorCode = role === 'feed' ? 'INVALID_FEED' : 'INVALID_GRAPH';
  if (typeof key !== 'string') {
    const given = key instanceof Tensor ? 'a tensor; make it inside graph.asDefault to get a node' : describe(key);
    refuse(code, RUN, `a ${role} must be a node or its name, not ${given}`);
  }
  const node = byName(builder, key);
  if (node !== undefined) return node;
  const known = role === 'feed' ? [...builder.inputs] : builder.nodes;
  const names = known.slice(0, MOST_LISTED).map(({ name }) => describe(name));
  if (known.length > MOST_LISTED) names.push(`and ${known.length - MOST_LISTED} more`);
  const listing = `the graph's ${role === 'feed' ? 'inputs' : 'nodes'} are ${names.join(', ') || 'none'}`;
  return refuse(
    code,
    role === 'find' ? 'graph.node' : RUN,
    `cannot ${role} ${describe(key)}: no node has that name; ${listing}`,
  );
}
