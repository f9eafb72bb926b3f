import { viewOf } from '../runtime/core/stored.js';
import { describe, refuse, rethrow, TensorcastError, tagOf } from '../runtime/errors.js';
import { publish } from '../runtime/scope.js';
import { Tensor } from '../runtime/tensor.js';
import { isList } from '../runtime/values/arrays.js';
import { Typed } from '../runtime/values/literal.js';
import type { Builder } from './builder.js';
import { toTensor } from './dispatch/to-tensor.js';
import { lookUp, MAX_NESTING, RUN } from './lookup.js';
import { type AnyNode, type GraphNode, SparseNode } from './node.js';
import type { TensorLike } from './operand-types.js';
import { checkSparseValue, SPARSE_PARTS, type SparseValue } from './sparse-value.js';

/** A node, its name, or nested arrays of them. Inside `asDefault`, what is typed as a tensor is a node. */
export type FeedKey = GraphNode | SparseNode | Tensor | string | readonly FeedKey[];

/** A value for a {@link FeedKey}, nested as the key is. */
export type FeedValue = TensorLike | SparseValue | readonly FeedValue[];

/** Values for nodes: an object by name, a `Map`, or an array of pairs. */
export type Feeds = Readonly<Record<string, FeedValue>> | Iterable<readonly [FeedKey, FeedValue]>;

export interface Feed {
  node: AnyNode;
  tensor: Tensor;
}

const labelOf = (node: AnyNode | SparseNode): string => ('record' in node && node.record.label) || node.name;

/** Runs a conversion, and adds the node to its refusal. */
function feeding<T>(node: AnyNode | SparseNode, convert: () => T): T {
  try {
    return convert();
  } catch (error) {
    if (!(error instanceof TensorcastError)) throw error;
    const feed = { name: labelOf(node), dtype: String(node.dtype), shape: node.shape };
    return rethrow(error, { code: error.code.startsWith('INVALID') ? 'INVALID_FEED' : error.code, caller: RUN, feed });
  }
}

function denseFeed(node: AnyNode, value: unknown): Feed {
  if (node.dtype === null) refuse('INVALID_FEED', RUN, `'${labelOf(node)}' has no value, so it cannot be fed`);
  // The core refuses a tensor of another dtype, and says how to mend it.
  const type = value instanceof Typed ? undefined : node.type;
  return { node, tensor: feeding(node, () => toTensor(RUN, value as TensorLike, type)) };
}

function sparseFeeds(node: SparseNode, value: unknown): Feed[] {
  const sparse = feeding(node, () => checkSparseValue(RUN, value));
  const feeds = SPARSE_PARTS.map((part) => denseFeed(node[part], sparse[part]));
  const [indices, , denseShape] = feeds;
  if (indices.tensor.size === 0 && indices.tensor.rank === 1) {
    // An empty list cannot show how long its rows would be.
    indices.tensor = publish(viewOf(indices.tensor.storedFor(RUN), [0, denseShape.tensor.size]));
  }
  return feeds;
}

function pairsOf(feeds: unknown): unknown[][] {
  if (tagOf(feeds) === 'Object' && !(feeds instanceof Tensor)) return Object.entries(feeds as object);
  if (tagOf(feeds) === 'Map') return [...(feeds as Map<unknown, unknown>)];
  if (Array.isArray(feeds) && feeds.findIndex((pair) => !Array.isArray(pair) || pair.length !== 2) < 0) return feeds;
  const forms = 'an object by name, a Map, or an array of [node, value] pairs';
  return refuse(
    'INVALID_FEED',
    RUN,
    `the feeds must be ${forms}, not ${feeds instanceof Tensor ? 'a tensor' : describe(feeds)}`,
  );
}

/** A tensor for each fed node. It makes tensors, so call it in `tidy`. */
export function readFeeds(builder: Builder, feeds: unknown): Feed[] {
  const found: Feed[] = [];
  const add = (key: unknown, value: unknown, depth: number): void => {
    if (!Array.isArray(key)) {
      const node = lookUp(builder, key, 'feed');
      found.push(...(node instanceof SparseNode ? sparseFeeds(node, value) : [denseFeed(node, value)]));
      return;
    }
    if (depth === MAX_NESTING)
      refuse('LIMIT_EXCEEDED', RUN, `a feed's key is cyclic, or nested over ${MAX_NESTING} deep`);
    if (!isList(value) || value.length !== key.length) {
      const names = key.slice(0, 8).map((item) => (item instanceof Typed ? (item as AnyNode).name : item));
      refuse(
        'INVALID_FEED',
        RUN,
        `the key ${describe(names)} needs an array of ${key.length} values, not ${describe(value)}`,
      );
    }
    for (let i = 0; i < key.length; i++) add(key[i], value[i], depth + 1);
  };
  if (feeds !== undefined && feeds !== null) for (const [key, value] of pairsOf(feeds)) add(key, value, 0);
  return found;
}
