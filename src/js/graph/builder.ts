import { type TypeRecord, typeByNumber } from '../dtypes.js';
import { refuse } from '../errors.js';
import { request } from '../runtime/cells.js';
import { OUT_OF_MEMORY, reserveWords, setText, TENSOR_WORDS, words, writeList } from '../runtime/channel.js';
import { core } from '../runtime/core.js';
import type { Op } from '../runtime/op-table.js';
import { beginCallWith, type Stored, writeStored } from '../runtime/stored.js';
import type { Graph } from './graph.js';
import { Handle } from './handle.js';
import { Names } from './names.js';
import { type AnyNode, GraphNode, type NodeRecord, type PartialShape, type SparseNode } from './node.js';

/** The core's NodeKind. */
const KINDS = { op: 0, randomOp: 1, constant: 2, placeholder: 3, variable: 4, assignment: 6, group: 7 };
const UNKNOWN = -1;

export interface NodeSpec {
  kind: keyof typeof KINDS;
  /** The public function that adds it. It is the node's `op`, and its name by default. */
  caller: string;
  name?: string;
  op?: Op;
  inputs?: readonly AnyNode[];
  attributes?: readonly number[];
  /** A constant's value. */
  value?: Stored;
  /** A placeholder's dtype, or the one asked of an op. */
  type?: TypeRecord;
  shape?: PartialShape;
}

function writeType(to: Float64Array, type: TypeRecord | undefined, shape: PartialShape): number {
  to.set([0, type?.number ?? 0, UNKNOWN]);
  if (shape === null) return 3;
  const sizes = shape.map((size) => size ?? UNKNOWN);
  return writeList(to, 2, sizes);
}

function readShape(reply: Float64Array, at: number): PartialShape {
  if (reply[at] === UNKNOWN) return null;
  const shape: (number | null)[] = [];
  for (let axis = 1; axis <= reply[at]; axis++) shape.push(reply[at + axis] === UNKNOWN ? null : reply[at + axis]);
  return Object.freeze(shape);
}

/** The inside of a graph: adds nodes to the core, and lists them. */
export class Builder {
  readonly handle = new Handle('Graph', core.createGraph, core.destroyGraph);
  readonly names = new Names<AnyNode | SparseNode>();
  readonly nodes: AnyNode[] = [];
  readonly inputs = new Set<GraphNode | SparseNode>();
  readonly initializers: GraphNode<null>[] = [];
  /** What `random.setSeed` was given inside `asDefault`; null if that was no seed. */
  seed: bigint | null | undefined;
  randomOps = 0;

  constructor(private readonly graph: Graph) {}

  checkOwns(caller: string, node: AnyNode | SparseNode): void {
    if (node.graph === this.graph) return;
    refuse('INVALID_GRAPH', caller, `node '${node.name}' belongs to another graph; build both in one graph`);
  }

  /** Adds a node to the core. The caller makes the object for it, and lists that. */
  record(spec: NodeSpec): NodeRecord {
    const { caller, inputs = [], attributes = [], value } = spec;
    const address = this.handle.addressFor(caller);
    for (const input of inputs) this.checkOwns(caller, input);
    const name = this.names.unique(spec.name ?? caller);
    const ids = inputs.map((input) => input.id);
    beginCallWith(caller, value ? [value] : []);
    request(caller, () => {
      if (!reserveWords(TENSOR_WORDS + 2 + ids.length + attributes.length)) return OUT_OF_MEMORY;
      const to = words();
      const at = value ? writeStored(to, 0, value) : writeType(to, spec.type, spec.shape ?? null);
      writeList(to, writeList(to, at, ids), attributes);
      setText(name);
      return core.addNode(address, KINDS[spec.kind], spec.op?.address ?? 0);
    });
    const reply = words();
    const type = typeByNumber(reply[1]);
    const shape = type.number === 0 ? null : readShape(reply, 2);
    return { graph: this.graph, id: reply[0], name, op: caller, inputs: Object.freeze([...inputs]), type, shape };
  }

  list<Node extends AnyNode>(node: Node): Node {
    this.nodes.push(node);
    this.names.all.set(node.name, node);
    return node;
  }

  add(spec: NodeSpec): GraphNode {
    return this.list(new GraphNode(this.record(spec)));
  }

  addConstant(value: Stored): GraphNode {
    return this.add({ kind: 'constant', caller: 'constant', value });
  }
}
