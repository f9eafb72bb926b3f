import { request } from '../runtime/core/cells.js';
import {
  OUT_OF_MEMORY,
  replyWords,
  reserveWords,
  setText,
  TENSOR_WORDS,
  text,
  words,
  writeList,
} from '../runtime/core/channel.js';
import { core } from '../runtime/core/core.js';
import { type Op, opNamed } from '../runtime/core/op-table.js';
import { beginCallWith, readStored, type Stored, writeStored } from '../runtime/core/stored.js';
import { type TypeRecord, typeByNumber } from '../runtime/dtypes.js';
import { refuse } from '../runtime/errors.js';
import type { Tensor } from '../runtime/tensor.js';
import { type Attributes, packAttributes, targetOf } from './dispatch/attributes.js';
import { Handle } from './handle.js';
import { Names } from './names.js';
import {
  type AnyNode,
  type Application,
  type GraphLike,
  GraphNode,
  type NodeKind,
  type NodeRecord,
  type PartialShape,
  type SparseNode,
} from './node.js';

/** @internal */
declare module './node.js' {
  interface GraphLike {
    readonly builder: Builder;
  }
}

export interface NodeSpec {
  kind: NodeKind;
  /** The public function that adds it. It is the node's `op`, and its name by default. */
  caller: string;
  name?: string;
  op?: Op;
  inputs?: readonly AnyNode[];
  /** Nodes that must run first, besides those of {@link Builder.withControls}. */
  controls?: readonly AnyNode[];
  attributes?: readonly number[];
  /** A constant's value. */
  value?: Stored;
  /** A declared dtype, or the one asked of an op. */
  type?: TypeRecord;
  shape?: PartialShape;
  /** The variable that it reads or assigns. */
  variable?: AnyNode;
  /** The number of a switch's branches. */
  outputs?: number;
}

const UNKNOWN = -1;
/** About what a node takes in the heap, besides a constant's values. */
const NODE_BYTES = 512;
const NO_NODE = 2 ** 32 - 1;

let kindNames: string[] | undefined;

function kindNumber(kind: NodeKind): number {
  if (kindNames === undefined) {
    core.describeNodeKinds();
    kindNames = text().split(' ');
  }
  return kindNames.indexOf(kind);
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

const idsOf = (nodes: readonly AnyNode[]): number[] => nodes.map(({ id }) => id);
const outputName = (name: string, index: number): string => (index === 0 ? name : `${name}:${index}`);

/** The inside of a graph: adds nodes to the core, and lists them. */
export class Builder {
  readonly handle = new Handle('Graph', core.createGraph);
  readonly names = new Names<AnyNode | SparseNode>();
  readonly nodes: AnyNode[] = [];
  /** By id, whether listed or not. */
  readonly records: NodeRecord[] = [];
  readonly inputs = new Set<GraphNode | SparseNode>();
  readonly initializers: GraphNode<null>[] = [];
  /** What `random.setSeed` was given inside `asDefault`; null if that was no seed. */
  seed: bigint | null | undefined;
  randomOps = 0;
  /** The random ops that have a seed, by the names of their streams. */
  readonly seeded = new Names<GraphNode>();
  /** Told of each eager tensor that becomes a constant. */
  onCapture: ((tensor: Tensor) => void) | undefined;
  /** In a traced function: how many random ops have taken their op seeds from the count 0, 1, 2 and so on. */
  tracedSeeds: number | undefined;
  /** Asked for a name that no node has, by a graph that is imported as it is used. It may refuse. */
  resolve: ((name: string) => AnyNode | undefined) | undefined;
  /** Those of its constants, which may share one. */
  private readonly buffers = new WeakSet<object>();
  private controls: readonly AnyNode[] = [];
  /** Inside {@link named}: the name, and the nodes that could take it. */
  private scope: { name: string; fresh: Set<AnyNode> } | undefined;

  constructor(private readonly graph: GraphLike) {}

  checkOwns(caller: string, node: AnyNode | SparseNode): void {
    if (node.graph === this.graph) return;
    refuse('INVALID_GRAPH', caller, `node '${node.name}' belongs to another graph; build both in one graph`);
  }

  /** Adds a node to the core, and describes each of its results. The caller makes their objects, and lists those. */
  record(spec: NodeSpec): NodeRecord[] {
    const { kind, caller, inputs = [], attributes = [], value, variable } = spec;
    const address = this.handle.addressFor(caller);
    const isSource =
      kind === 'constant' ||
      spec.op?.name === 'weights.widen' ||
      kind === 'variable' ||
      (kind === 'placeholder' && inputs.length === 0);
    const controls = [...(spec.controls ?? []), ...(isSource ? [] : this.controls)];
    for (const node of [...inputs, ...controls, ...(variable ? [variable] : [])]) this.checkOwns(caller, node);
    // TensorFlow's names have no '#', so the inner nodes of an imported op cannot take one.
    const name = this.names.unique(spec.name ?? (this.scope ? `${this.scope.name}#${caller}` : caller));
    const number = kindNumber(kind);
    beginCallWith(caller, value ? [value] : []);
    request(caller, () => {
      if (!reserveWords(TENSOR_WORDS + 3 + inputs.length + controls.length + attributes.length)) return OUT_OF_MEMORY;
      const to = words();
      const at = value ? writeStored(to, 0, value) : writeType(to, spec.type, spec.shape ?? null);
      writeList(to, writeList(to, writeList(to, at, idsOf(inputs)), idsOf(controls)), attributes);
      setText(spec.name === undefined && this.scope ? this.scope.name : name);
      return core.addNode(address, number, spec.op?.address ?? 0, variable?.id ?? NO_NODE, spec.outputs ?? 1);
    });
    const reply = replyWords();
    this.handle.bytes += NODE_BYTES * reply[1] + (value && !this.buffers.has(value.cell) ? value.cell.bytes : 0);
    if (value) this.buffers.add(value.cell);
    const shown = Object.freeze([...(variable ? [variable] : []), ...inputs.filter((input) => input.isListed)]);
    let at = 2;
    return Array.from({ length: reply[1] }, (_, index) => {
      const type = typeByNumber(reply[at]);
      const shape = type.number === 0 ? null : readShape(reply, at + 1);
      at += 2 + Math.max(reply[at + 1], 0);
      const id = reply[0] + index;
      this.records[id] = {
        graph: this.graph,
        id,
        name: outputName(name, index),
        op: caller,
        kind,
        inputs: shown,
        operands: inputs,
        controls,
        variable,
        type,
        shape,
      };
      return this.records[id];
    });
  }

  list<Node extends AnyNode>(node: Node): Node {
    node.record.listed = true;
    this.nodes.push(node);
    this.names.all.set(node.name, node);
    this.scope?.fresh.add(node);
    return node;
  }

  addAll(spec: NodeSpec): GraphNode[] {
    const outputs = this.record(spec).map((record) => this.list(new GraphNode(record)));
    for (const node of outputs) node.record.outputs = outputs;
    return outputs;
  }

  add(spec: NodeSpec): GraphNode {
    return this.addAll(spec)[0];
  }

  addOp(op: Op, inputs: readonly GraphNode[], attributes: Attributes): Application {
    const packed = { type: targetOf(op, attributes), attributes: packAttributes(op, attributes) };
    const outputs = this.addAll({ kind: 'op', caller: op.caller, op, inputs, ...packed });
    const application = { op, inputs, attributes, outputs };
    for (const node of outputs) node.record.application = application;
    return application;
  }

  addConstant(value: Stored): GraphNode {
    const node = this.add({ kind: 'constant', caller: 'constant', value });
    node.record.source = value;
    return node;
  }

  /** A constant that is only a setting of the op that reads it, such as an axis. The graph does not list it. */
  addSetting(value: Stored): GraphNode {
    return new GraphNode(this.record({ kind: 'constant', caller: 'constant', value })[0]);
  }

  /** Whether a node that is added now may be left out of a run, as in a branch. */
  get isConditional(): boolean {
    return this.controls.length > 0;
  }

  /** Makes each node that `fn` adds, constants and declarations aside, wait for `controls` and die with them. */
  withControls<T>(controls: readonly AnyNode[], fn: () => T): T {
    const outer = this.controls;
    this.controls = [...outer, ...controls];
    try {
      return fn();
    } finally {
      this.controls = outer;
    }
  }

  /** Gives the results of a composition the names `name`, `name:1` and so on, and its refusals `name`. */
  named<Node extends AnyNode>(name: string, fn: () => readonly Node[]): Node[] {
    const outer = this.scope;
    const scope = { name: this.names.unique(name), fresh: new Set<AnyNode>() };
    this.scope = scope;
    try {
      return fn().map((result, index) => {
        // What was there before has a name already, and feeding this one must not feed that.
        const node = scope.fresh.has(result) ? result : this.copyOf(result);
        scope.fresh.delete(node);
        this.names.all.delete(node.name);
        node.record.name = outputName(scope.name, index);
        this.names.all.set(node.name, node);
        return node as Node;
      });
    } finally {
      this.scope = outer;
    }
  }

  private copyOf(node: AnyNode): AnyNode {
    if (node.dtype === null) return this.add({ kind: 'group', caller: 'group', controls: [node] });
    return this.addOp(opNamed('identity'), [node as GraphNode], {}).outputs[0] as GraphNode;
  }

  /** Has messages call a node `label`, unless it has a label already. */
  label(node: AnyNode, label: string): void {
    if (node.record.label !== undefined) return;
    node.record.label = label;
    const address = this.handle.addressFor('label');
    request('label', () => {
      setText(label);
      return core.labelNode(address, node.id);
    });
  }

  /** The node's value if it is known already. The caller releases it. */
  pin(node: GraphNode): Stored | undefined {
    beginCallWith('constant', []);
    return core.pinNode(this.handle.addressFor('constant'), node.id) ? readStored(words(), 0, undefined) : undefined;
  }
}
