import { checkFunction, checkSynchronous } from '../runtime/arguments.js';
import { describe, refuse } from '../runtime/errors.js';
import { Owned } from '../runtime/owned.js';
import { Builder } from './builder.js';
import { withGraph } from './dispatch/context.js';
import { lookUp } from './lookup.js';
import type { AnyNode, GraphLike, GraphNode, SparseNode } from './node.js';

/** A computation that is built once, and then run by a {@link Session} with different feeds. */
export interface Graph extends GraphLike {}

/** Makes an empty graph. Add nodes to it inside `asDefault`. */
export const Graph: { new (): Graph; readonly prototype: Graph } = class Graph extends Owned {
  readonly #builder = new Builder(this);

  get builder(): Builder {
    return this.#builder;
  }

  asDefault<T>(fn: () => T): T {
    checkFunction('asDefault', fn);
    this.#builder.handle.addressFor('asDefault');
    const result = withGraph(this, fn);
    checkSynchronous('asDefault', result);
    return result;
  }

  node(name: string): GraphNode {
    if (typeof name !== 'string') refuse('INVALID_ARGUMENT', 'graph.node', `expected a name, not ${describe(name)}`);
    return lookUp(this.#builder, name, 'find') as GraphNode;
  }

  inputs(): (GraphNode | SparseNode)[] {
    return [...this.#builder.inputs];
  }

  nodes(): AnyNode[] {
    return [...this.#builder.nodes];
  }

  dispose(): void {
    this.#builder.handle.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
};
