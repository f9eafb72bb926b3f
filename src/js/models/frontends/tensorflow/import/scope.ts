import { quote } from '../../../../runtime/errors.js';
import type { FunctionDef, NodeDef } from '../definition.js';
import { outputIndex, parseReference } from '../files/references.js';
import { DEAD, type Edge, edgeOf, type Imported } from './edge.js';
import type { Frame } from './frames.js';
import type { Importer } from './importer.js';
import type { Library } from './library.js';
import type { NodeIndex } from './node-index.js';

/** A graph, or one call of a function. Its nodes are imported when they are first needed. */
export class Scope {
  readonly imported = new Map<string, Imported>();
  /** The nodes whose inputs are being imported. */
  readonly #open = new Set<NodeDef>();
  readonly #entered = new Set<Frame>();

  constructor(
    readonly importer: Importer,
    /** Imports one node whose inputs are there. */
    private readonly convert: (scope: Scope, node: NodeDef) => Imported,
    readonly library: Library,
    readonly index: NodeIndex,
    /** Whether it is the model's own graph, whose nodes keep their names. */
    readonly isTop: boolean,
    /** The function, if it is a call. */
    readonly func?: FunctionDef,
    /** The node of the top-level graph that the call is in. */
    readonly root?: string,
  ) {}

  /** The scope for one call of a function by `node`. */
  call(func: FunctionDef, node: NodeDef): Scope {
    const { importer, convert, library, root = node.name } = this;
    const scope = new Scope(importer, convert, library, importer.indexOf(func), false, func, root);
    if (importer.cells.phase !== 'initializing') importer.calls.push({ root, imported: scope.imported });
    return scope;
  }

  /** Gives a name its outputs without importing a node, as for an argument. */
  define(name: string, outputs: readonly Edge[]): void {
    const live = outputs.filter((edge) => !edge.isDead);
    this.imported.set(name, { outputs, done: edgeOf(undefined, live, live[0]?.guards) });
  }

  /** The edge for an input such as `split:1` or `^split`. */
  edge(input: string): Edge {
    const reference = parseReference(input);
    if (!this.imported.has(reference.node)) this.#importNeeded(this.#find(reference.node));
    const { outputs, done } = this.imported.get(reference.node) as Imported;
    if (reference.index < 0 || done.isDead) return done.isDead ? DEAD : done;
    const node = reference.output === undefined ? undefined : this.index.nodes.get(reference.node);
    const called = node && this.library.has(node.op) ? this.library.get(node.op) : undefined;
    const position = called
      ? called.outputs.findIndex(({ name }) => name === reference.output)
      : node
        ? outputIndex(node, reference)
        : reference.index;
    return outputs[position] ?? this.#refuse(`there is no output ${quote(input)}`);
  }

  #refuse(message: string): never {
    return this.importer.fail(message, 'INVALID_GRAPH');
  }

  #find(name: string, reader?: NodeDef): NodeDef {
    const node = this.index.nodes.get(name);
    if (node) return node;
    return this.#refuse(`there is no node ${quote(name)}${reader ? `, which ${quote(reader.name)} needs` : ''}`);
  }

  /** What must be imported before `node`. A loop is built whole, once all that enters it is there. */
  #needs(node: NodeDef): string[] {
    const frame = node.op.endsWith('Exit') && this.index.frames?.exits.get(node)?.frame;
    if (!frame) return node.inputs.map((input) => parseReference(input).node);
    const isFirstExit = !this.#entered.has(frame);
    this.#entered.add(frame);
    return isFirstExit ? frame.enters.map(({ name }) => name) : [];
  }

  /** Depth first, on a stack of its own, since an unrolled network may be many thousand nodes deep. */
  #importNeeded(root: NodeDef): void {
    const stack: { node: NodeDef; needs: Iterator<string> }[] = [];
    const enter = (node: NodeDef): void => {
      if (this.#open.has(node)) this.#refuse(`the graph has a cycle through ${quote(node.name)}`);
      stack.push({ node, needs: this.#needs(node).values() });
      this.#open.add(node);
    };
    try {
      enter(root);
      for (let top = stack.at(-1); top; top = stack.at(-1)) {
        const { node, needs } = top;
        const need = needs.next();
        if (need.done) {
          if (!this.imported.has(node.name)) this.imported.set(node.name, this.convert(this, node));
          this.#open.delete(node);
          stack.pop();
        } else if (!this.imported.has(need.value)) enter(this.#find(need.value, node));
      }
    } finally {
      for (const { node } of stack) this.#open.delete(node);
    }
  }
}
