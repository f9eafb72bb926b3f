// Builds a program's graph, for a frontend that walks its file once from the inputs to the outputs.

import { type Fail, failFor } from '../formats/failure.js';
import type { TensorDef } from '../formats/tensor-def.js';
import { withGraph, withObserver } from '../graph/dispatch/context.js';
import { Graph } from '../graph/graph.js';
import type { AnyNode, GraphNode, PartialShape } from '../graph/node.js';
import * as ops from '../lib/ops.js';
import { tidy } from '../runtime/scope.js';
import { Constants } from './constants.js';
import type { BoundSignature, ModelPort, ProgramGraph, Transposed } from './program.js';

/** A node under the name that users know it by. Its shape is the node's, unless the file declares one. */
export interface Port extends Partial<Pick<ModelPort, 'shape' | 'quantization'>> {
  readonly name: string;
  readonly node: GraphNode;
}

/** A value that lasts from one run to the next. Reads and writes happen in the order that they were added. */
export interface State {
  read(): GraphNode;
  /** Gives the assignment, which runs only if it is among a signature's `effects`, or something waits for it. */
  write(value: GraphNode): GraphNode;
}

/** What is inferred, completed by what the file declares. */
export function describePort({ name, node, shape: stated = null, quantization }: Port): ModelPort {
  const inferred = node.shape;
  const shape = inferred?.map((size, i) => size ?? (stated?.length === inferred.length ? stated[i] : null)) ?? stated;
  const port = { name, dtype: node.dtype, shape: shape && Object.freeze([...shape]) };
  return Object.freeze(quantization ? { ...port, quantization: Object.freeze(quantization) } : port);
}

/** Runs `build` with every op added to `graph`, and out of sight of any tape. */
export function buildingIn<T>(graph: Graph, build: () => T): T {
  return withObserver(undefined, () => withGraph(graph, () => tidy(build)));
}

export class ProgramBuilder implements ProgramGraph {
  readonly graph = new Graph();
  readonly signatures = new Map<string, BoundSignature>();
  /** What can be fetched or fed besides the ports: each layer's output, or each tensor. */
  readonly named = new Map<string, GraphNode>();
  readonly fail: Fail;
  readonly #constants: Constants;
  readonly #initializers: GraphNode[] = [];

  constructor(caller: string) {
    this.fail = failFor(caller);
    this.#constants = new Constants(this.graph, this.fail);
  }

  get main(): BoundSignature {
    const [first] = this.signatures.values();
    return this.signatures.get('serving_default') ?? first;
  }

  /** With an `order`, its axes are moved once and now. `nodeOf` does not know such a node. */
  constant(def: TensorDef, order?: readonly number[]): GraphNode {
    return order ? this.#constants.addTransposed(def, order) : this.#constants.add(def);
  }

  /** `shape` is what every value of it stays within. */
  state(name: string, initial: GraphNode, shape: PartialShape = initial.shape): State {
    const { builder } = this.graph;
    const variable = builder.add({ kind: 'variable', caller: 'Variable', name, type: initial.type, shape });
    const write = (value: GraphNode): GraphNode =>
      builder.add({ kind: 'assignment', caller: 'assign', variable, inputs: [value] });
    this.#initializers.push(write(initial));
    return { read: () => builder.add({ kind: 'read', caller: 'read', variable }), write };
  }

  /** A call that fetches any of `outputs` also runs `effects`. One with `unsupportedOps` is described, and never run. */
  addSignature(
    name: string,
    inputs: readonly Port[],
    outputs: readonly Port[],
    { effects = [], unsupportedOps = [] }: { effects?: readonly AnyNode[]; unsupportedOps?: readonly string[] } = {},
  ): void {
    const afterEffects = ({ node }: Port): AnyNode =>
      effects.length === 0 ? node : (this.graph.builder.withControls(effects, () => ops.identity(node)) as GraphNode);
    this.signatures.set(name, {
      description: Object.freeze({
        inputs: Object.freeze(inputs.map(describePort)),
        outputs: Object.freeze(outputs.map(describePort)),
        unsupportedOps: Object.freeze([...unsupportedOps]),
      }),
      inputs: new Map(inputs.map((port) => [port.name, port.node])),
      outputs: new Map(outputs.map((port) => [port.name, afterEffects(port)])),
    });
  }

  initializers(): readonly GraphNode[] {
    return this.#initializers;
  }

  /** A frontend whose nodes are made as they are asked for replaces this. */
  find: ProgramGraph['find'] = (name) => this.named.get(name);

  nodeOf(tensor: TensorDef): GraphNode | undefined {
    return this.#constants.find(tensor);
  }

  transposedOf(tensor: TensorDef): Transposed | undefined {
    return this.#constants.findTransposed(tensor);
  }

  lacking(fetches: readonly AnyNode[]): string[] {
    const asked = [...this.signatures.values()].filter(({ outputs }) =>
      [...outputs.values()].some((node) => fetches.includes(node)),
    );
    return [...new Set(asked.flatMap(({ description }) => description.unsupportedOps))];
  }

  isUsable(): boolean {
    return [...this.signatures.values()].some(({ description }) => description.unsupportedOps.length === 0);
  }
}

/** `describe` adds the nodes with ordinary ops, and at least one signature. If it throws, the graph is freed. */
export function buildProgram(caller: string, describe: (program: ProgramBuilder) => void): ProgramGraph {
  const program = new ProgramBuilder(caller);
  try {
    buildingIn(program.graph, () => describe(program));
    return program;
  } catch (error) {
    program.graph.dispose();
    throw error;
  }
}
