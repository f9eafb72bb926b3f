import type { Fail } from '../../../../formats/failure.js';
import { checkLimit, DEEPEST_NESTING } from '../../../../formats/limits.js';
import { quote } from '../../../../runtime/errors.js';
import type { FunctionDef, GraphDef, NodeDef } from '../definition.js';

const CALLERS = /^(Stateless|Stateful)?(PartitionedCall|If|Case|While)$/;

/** The names of the functions that are inlined for a node. */
export function calleesOf(node: NodeDef, functions: GraphDef['functions']): string[] {
  if (functions.has(node.op)) return [node.op];
  // Attributes are parsed when they are first read.
  return CALLERS.test(node.op) ? [...node.attrs.values()].flatMap((value) => value.func ?? value.list?.func ?? []) : [];
}

/** What inlining a function comes to. */
interface Extent {
  nodes: number;
  depth: number;
}

/** A graph's functions, each measured before it is inlined: a few that call each other twice can stand for billions of nodes. */
export class Library {
  readonly producer: number;
  readonly #functions: GraphDef['functions'];
  readonly #fail: Fail;
  /** Undefined while a function is being measured. */
  readonly #extents = new Map<string, Extent | undefined>();

  constructor({ functions, producer }: GraphDef, fail: Fail) {
    this.producer = producer;
    this.#functions = functions;
    this.#fail = fail;
  }

  has(name: string): boolean {
    return this.#functions.has(name);
  }

  get(name: string): FunctionDef {
    const parse = this.#functions.get(name);
    return parse
      ? parse()
      : this.#fail(`it calls the function ${quote(name)}, which it does not hold`, 'INVALID_GRAPH');
  }

  /** The number of nodes that `node` stands for. Recursion is refused. */
  inlinedSize(node: NodeDef): number {
    return this.#measureNode(node, 0).nodes;
  }

  #measureNode(node: NodeDef, level: number): Extent {
    const extent = { nodes: 1 + node.inputs.length / 8, depth: 0 };
    for (const name of calleesOf(node, this.#functions)) {
      const { nodes, depth } = this.#measure(name, level + 1);
      checkLimit(level + 1 + depth, DEEPEST_NESTING, 'levels of nested functions', this.#fail);
      extent.nodes += nodes;
      extent.depth = Math.max(extent.depth, depth + 1);
    }
    return extent;
  }

  #measure(name: string, level: number): Extent {
    if (this.#extents.has(name)) {
      return this.#extents.get(name) ?? this.#fail(`the function ${quote(name)} calls itself`, 'INVALID_GRAPH');
    }
    checkLimit(level, DEEPEST_NESTING, 'levels of nested functions', this.#fail);
    this.#extents.set(name, undefined);
    const { nodes, outputs } = this.get(name);
    const extent = { nodes: outputs.length / 8, depth: 0 };
    for (const node of nodes) {
      const part = this.#measureNode(node, level);
      extent.nodes += part.nodes;
      extent.depth = Math.max(extent.depth, part.depth);
    }
    this.#extents.set(name, extent);
    return extent;
  }
}
