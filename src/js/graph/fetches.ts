import { refuse, tagOf } from '../runtime/errors.js';
import type { Tensor } from '../runtime/tensor.js';
import { Typed } from '../runtime/values/literal.js';
import type { Builder } from './builder.js';
import { lookUp, MAX_NESTING, RUN } from './lookup.js';
import { type AnyNode, type GraphNode, SparseNode } from './node.js';
import { SPARSE_PARTS, type SparseValue } from './sparse-value.js';

/** Nodes or their names, alone or nested in arrays and objects. Inside `asDefault`, what is typed as a tensor is a node. */
export type Fetches = AnyNode | SparseNode | Tensor | string | readonly Fetches[] | object;

/** The results for fetches `F`, nested as they are. A node that is only run gives `undefined`. */
export type Fetched<F> =
  F extends GraphNode<null>
    ? undefined
    : F extends AnyNode | Tensor | string
      ? Tensor
      : F extends SparseNode
        ? SparseValue<Tensor>
        : F extends number | undefined
          ? F
          : F extends ReadonlyMap<infer Key, infer Item>
            ? Map<Key, Fetched<Item>>
            : { -readonly [Key in keyof F]: Fetched<F[Key]> };

/** Puts the results of the listed nodes back into the shape of the fetches. */
export type Assemble = (results: readonly (Tensor | undefined)[]) => unknown;

/** Appends the nodes among `fetches` to `nodes`. */
export function readFetches(builder: Builder, fetches: unknown, nodes: AnyNode[], depth = 0): Assemble {
  if (depth === MAX_NESTING)
    refuse('LIMIT_EXCEEDED', RUN, `the fetches are cyclic, or nested over ${MAX_NESTING} deep`);
  const inner = (item: unknown): Assemble =>
    // Numbers pass through, so that what `quantize` gives can be fetched whole.
    typeof item === 'number' ? () => item : readFetches(builder, item, nodes, depth + 1);
  const keyed = (entries: [unknown, unknown][], collect: (results: [string, unknown][]) => unknown): Assemble => {
    const parts = entries.map(([, item]) => inner(item));
    return (results) => collect(entries.map(([key], i) => [key as string, parts[i](results)]));
  };
  if (Array.isArray(fetches)) {
    const parts = Array.from(fetches, (item) => readFetches(builder, item, nodes, depth + 1));
    return (results) => parts.map((part) => part(results));
  }
  if (fetches instanceof Map) return keyed([...fetches], (entries) => new Map(entries));
  if (tagOf(fetches) === 'Object' && !(fetches instanceof Typed || fetches instanceof SparseNode)) {
    return keyed(Object.entries(fetches as object), Object.fromEntries);
  }
  const node = lookUp(builder, fetches, 'fetch');
  if (node instanceof SparseNode) {
    const parts = SPARSE_PARTS.map((part): [string, unknown] => [part, node[part]]);
    return keyed(parts, Object.fromEntries);
  }
  const index = nodes.push(node) - 1;
  return (results) => results[index];
}
