import type { AnyNode } from '../../../../graph/node.js';
import { GraphNode } from '../../../../graph/node.js';
import { quote } from '../../../../runtime/errors.js';
import { buildingIn } from '../../../program-builder.js';
import type { GraphDef, ModelDef, NodeDef } from '../definition.js';
import { parseReference } from '../files/references.js';
import { convertNode } from './convert-node.js';
import type { Edge } from './edge.js';
import type { ImportOptions } from './importer.js';
import { Importer } from './importer.js';
import { Library } from './library.js';
import { NodeIndex } from './node-index.js';
import { Scope } from './scope.js';

/** A tensor of the file, as it can be fed or fetched. */
export interface Endpoint {
  readonly node: AnyNode;
  readonly edge: Edge;
}

/** Builds one graph from a model's definition, node by node as they are asked for. */
export class ModelImporter extends Importer {
  #top: Scope;

  constructor(caller: string, model: ModelDef, options: ImportOptions) {
    super(caller, model, options);
    this.#top = this.#scopeOf(model.graph, true);
  }

  #scopeOf(graph: GraphDef, isTop: boolean): Scope {
    return new Scope(this, convertNode, new Library(graph, this.fail), new NodeIndex(graph.nodes, this.fail), isTop);
  }

  /** Imports the nodes that fill the tables. Call it first. */
  initialize({ initializer }: ModelDef): void {
    if (!initializer) return;
    const scope = this.#scopeOf(initializer.graph, false);
    this.cells.phase = 'initializing';
    buildingIn(this.graph, () => {
      for (const target of initializer.targets) scope.edge(`^${parseReference(target).node}`);
      for (const [placeholder, tensor] of initializer.captures) this.captures.set(placeholder, scope.edge(tensor));
    });
    this.cells.phase = 'importing';
  }

  /** The nodes of the file that have one value, and not one for each pass of a loop. */
  outerNodes(): NodeDef[] {
    const { nodes, frames } = this.#top.index;
    return [...nodes.values()].filter((node) => !frames?.isInside(node));
  }

  has(tensor: string): boolean {
    const { node } = parseReference(tensor);
    return this.#top.imported.has(node) || this.#top.index.nodes.has(node);
  }

  /** Imports all that a node needs, and gives its outputs; none if it is in a branch that is never taken. */
  importNode(name: string): Endpoint[] {
    const { index, imported } = this.#top;
    const node = index.nodes.get(name);
    if (node && index.frames?.isInside(node)) {
      this.fail(`${quote(name)} is inside a loop, so it has many values`, 'INVALID_GRAPH');
    }
    if (!imported.has(name)) buildingIn(this.graph, () => void this.#top.edge(`^${name}`));
    const { outputs = [], visible = [], done } = imported.get(name) ?? {};
    return visible.map((node, i) => ({ node, edge: outputs[i] ?? done }));
  }

  /** The same for one tensor, such as `split:1`. */
  importTensor(tensor: string): Endpoint {
    const { node, index } = parseReference(tensor);
    const outputs = this.importNode(node);
    const endpoint = outputs[Math.max(0, index)];
    if (endpoint && !endpoint.edge.isDead) return endpoint;
    const problem = endpoint || outputs.length === 0 ? 'lies in a branch that is never taken' : 'is not an output';
    return this.fail(`${quote(tensor)} ${problem}`, 'INVALID_GRAPH');
  }

  /** A tensor inside a function, in the first call that has one of that name and lies in one of `roots`. */
  findInCalls(tensor: string, roots: readonly string[]): Endpoint | undefined {
    const { node, index } = parseReference(tensor);
    for (const { root = '', imported } of this.calls) {
      const edge = roots.includes(root) ? imported.get(node)?.outputs[index] : undefined;
      if (edge?.value instanceof GraphNode) return { node: edge.value, edge };
    }
    return undefined;
  }

  /** Lets go of the files' bytes, as far as no later fetch can need them. */
  finishLoading(): void {
    const { index, imported } = this.#top;
    const left = [...index.nodes.values()].filter(({ name }) => !imported.has(name));
    // What is left of a TensorFlow 2 model is its saver, with the optimizer's state and Keras's second copy of each weight.
    const isOnlySaver = left.some(({ op }) => op === 'StatefulPartitionedCall');
    this.restored = new Map([...this.restored].filter(([name]) => !isOnlySaver && !imported.has(name)));
    this.cells.phase = 'loaded';
    if (left.length > 0) return;
    this.#top = this.#scopeOf({ nodes: [], functions: new Map(), producer: 0 }, true);
    for (const [name, result] of imported) this.#top.imported.set(name, result);
  }
}
