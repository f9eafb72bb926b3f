// A graph and its nodes as others see them. builder.ts makes them.
import type { Op } from '../runtime/core/op-table.js';
import type { DType, TypeRecord } from '../runtime/dtypes.js';
import { formatShape, refuse } from '../runtime/errors.js';
import { Owned } from '../runtime/owned.js';
import type { Tensor } from '../runtime/tensor.js';
import { Typed } from '../runtime/values/literal.js';
import type { Attributes } from './dispatch/attributes.js';

/** A shape with `null` for each unknown size, or `null` itself for an unknown rank. */
export type PartialShape = readonly (number | null)[] | null;

/** The methods of a `Graph`. */
export interface GraphLike {
  /** Runs a synchronous function, in which every function that would make a tensor adds a node instead. */
  asDefault<T>(fn: () => T): T;
  /** The node with a name, such as `'x'`, or one result of it, such as `'split:1'`. */
  node(name: string): GraphNode;
  /** The placeholders, in the order that they were made. A sparse one is listed once. */
  inputs(): (GraphNode | SparseNode)[];
  /** Every node, each after its inputs. */
  nodes(): AnyNode[];
  /** Frees the nodes and constants now. Its sessions can no longer run. */
  dispose(): void;
  /** The same as `dispose`, for `using`. */
  [Symbol.dispose](): void;
}

/** What ops take and give: tensors now, or nodes in a graph. */
export type Value = Tensor | GraphNode;

/** The nodes that a run's inputs were fed to, and that its outputs came from. */
export interface GraphRun {
  readonly fed: readonly GraphNode[];
  readonly fetched: readonly GraphNode[];
  /** Runs the same session for another node. */
  evaluate(node: GraphNode, feeds: readonly (readonly [GraphNode, Tensor])[]): Tensor;
}

/** One use of an op. */
export interface Application {
  readonly op: Op;
  readonly inputs: readonly Value[];
  readonly attributes: Attributes;
  readonly outputs: readonly Value[];
  /** Set if it stands for a whole run of a graph, to which its op only lends a name. */
  readonly run?: GraphRun;
}

/** See NodeKind in include/tensorcast/graph.h. */
export type NodeKind =
  | 'op'
  | 'constant'
  | 'placeholder'
  | 'unsupported'
  | 'variable'
  | 'read'
  | 'isInitialized'
  | 'assignment'
  | 'group'
  | 'switch'
  | 'merge'
  | 'loop'
  | 'carry'
  | 'loopTest'
  | 'loopEnd';

/** The parts of a loop, from which it can be differentiated. Its nodes have the ids from `start` up to that of `end`. */
export interface Loop {
  readonly start: number;
  readonly initial: readonly GraphNode[];
  /** The values as a pass sees them, and as it leaves them. */
  readonly carried: readonly GraphNode[];
  readonly next: readonly GraphNode[];
  readonly condition: GraphNode;
  /** The id after those of the nodes that make the condition. */
  readonly bodyStart: number;
  readonly end: GraphNode;
  readonly last: readonly GraphNode[];
  /** If it was kept: for each value, a list of what it was at the start of each pass. */
  readonly history: readonly GraphNode[] | undefined;
}

/** What the core has inferred for a node that it added. */
export interface NodeRecord {
  readonly graph: GraphLike;
  readonly id: number;
  name: string;
  /** What messages call it, in place of its name. */
  label?: string;
  readonly op: string;
  readonly kind: NodeKind;
  inputs: readonly AnyNode[];
  /** What the core was given: every input, listed or not, the nodes that it waits for, and the variable that it uses. */
  readonly operands: readonly AnyNode[];
  readonly controls: readonly AnyNode[];
  readonly variable?: AnyNode;
  /** Whether `graph.nodes()` has it. */
  listed?: boolean;
  /** All the results of its step, itself among them. */
  outputs?: readonly AnyNode[];
  /** For the result of an op. */
  application?: Application;
  /** For the start and the results of a loop. */
  loop?: Loop;
  /** For a constant: what it was made from, by which a tape knows it. It holds no reference. */
  source?: object;
  readonly type: TypeRecord;
  readonly shape: PartialShape;
}

/** A step of a graph. Ops take it as they take a tensor, and a {@link Session} computes its value. */
export class GraphNode<Type extends DType | null = DType> extends Typed {
  readonly #record: NodeRecord;
  /** Makes two nodes differ for a deep comparison, which cannot see private fields. @internal */
  readonly identity = Symbol();

  /** @internal */
  constructor(record: NodeRecord) {
    super();
    if (!record?.graph) refuse('INVALID_ARGUMENT', 'GraphNode', 'make nodes with placeholder() and ops, not new');
    this.#record = record;
  }

  /** @internal */
  get record(): NodeRecord {
    return this.#record;
  }

  /** @internal */
  get isListed(): boolean {
    return this.#record.listed === true;
  }

  /** @internal */
  get id(): number {
    return this.#record.id;
  }

  /** @internal */
  get type(): TypeRecord {
    return this.#record.type;
  }

  /** The graph that it belongs to. */
  get graph(): GraphLike {
    return this.#record.graph;
  }

  /** Unique in its graph. */
  get name(): string {
    return this.#record.name;
  }

  /** What it does, such as `'divide'` or `'placeholder'`. */
  get op(): string {
    return this.#record.op;
  }

  /** The nodes that it reads. */
  get inputs(): readonly AnyNode[] {
    return this.#record.inputs;
  }

  /** The inferred dtype, or `null` for a node that is only run, such as an initializer. */
  get dtype(): Type {
    return (this.type.number === 0 ? null : this.type.name) as Type;
  }

  /** The inferred shape. */
  get shape(): PartialShape {
    return this.#record.shape;
  }

  /** The name, dtype and shape. */
  override toString(): string {
    const type = this.dtype === null ? '' : `, dtype=${this.dtype}, shape=${formatShape(this.shape)}`;
    return `GraphNode('${this.name}'${type})`;
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }
}

/** A node with a value or without one. */
export type AnyNode = GraphNode<DType | null>;

/** A sparse input: three nodes that are fed and fetched together. See {@link sparsePlaceholder}. */
export class SparseNode extends Owned {
  /** @internal */
  constructor(
    /** Unique in its graph. */
    readonly name: string,
    /** The declared shape of the dense tensor. */
    readonly shape: PartialShape,
    /** int64, with one row of indices per value. */
    readonly indices: GraphNode,
    /** The values that are present. */
    readonly values: GraphNode,
    /** int64: the shape of the dense tensor. */
    readonly denseShape: GraphNode,
  ) {
    super();
  }

  /** The dtype of the values. */
  get dtype(): DType {
    return this.values.dtype;
  }

  /** The graph that it belongs to. */
  get graph(): GraphLike {
    return this.values.graph;
  }

  /** The name, dtype and shape. */
  override toString(): string {
    return `SparseNode('${this.name}', dtype=${this.dtype}, shape=${formatShape(this.shape)})`;
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }
}
