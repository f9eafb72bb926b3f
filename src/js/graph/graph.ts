import { checkFunction, checkSynchronous } from '../runtime/arguments.js';
import { describe, refuse } from '../runtime/errors.js';
import { Owned } from '../runtime/owned.js';
import { Builder } from './builder.js';
import { withGraph } from './dispatch/context.js';
import { lookUp } from './lookup.js';
import type { AnyNode, GraphNode, SparseNode } from './node.js';

/** A computation that is built once, and then run by a {@link Session} with different feeds. */
export class Graph extends Owned {
  readonly #builder = new Builder(this);

  /** @internal */
  get builder(): Builder {
    return this.#builder;
  }

  /** Runs a synchronous function, in which every function that would make a tensor adds a node instead. */
  asDefault<T>(fn: () => T): T {
    checkFunction('asDefault', fn);
    this.#builder.handle.addressFor('asDefault');
    const result = withGraph(this, fn);
    checkSynchronous('asDefault', result);
    return result;
  }

  /** The node with a name, such as `'x'`, or one result of it, such as `'split:1'`. */
  node(name: string): GraphNode {
    if (typeof name !== 'string') refuse('INVALID_ARGUMENT', 'graph.node', `expected a name, not ${describe(name)}`);
    return lookUp(this.#builder, name, 'find') as GraphNode;
  }

  /** The placeholders, in the order that they were made. A sparse one is listed once. */
  inputs(): (GraphNode | SparseNode)[] {
    return [...this.#builder.inputs];
  }

  /** Every node, each after its inputs. */
  nodes(): AnyNode[] {
    return [...this.#builder.nodes];
  }

  /** Frees the nodes and constants now. Its sessions can no longer run. */
  dispose(): void {
    this.#builder.handle.dispose();
  }

  /** The same as {@link Graph.dispose}, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }
}
