// One trace of a function: a graph whose feeds are its arguments and the eager variables that it reads.

import { merge } from '../../graph/control.js';
import { eagerly } from '../../graph/dispatch/context.js';
import { toTensor } from '../../graph/dispatch/to-tensor.js';
import { type EagerVariable, owners, type Tracer, tracers } from '../../graph/eager-variable.js';
import { Graph } from '../../graph/graph.js';
import { GraphNode } from '../../graph/node.js';
import type { TensorLike } from '../../graph/operand-types.js';
import { placeholder } from '../../graph/placeholders.js';
import { type Rounding, Session } from '../../graph/session.js';
import * as ops from '../../lib/ops.js';
import { checkSynchronous } from '../../runtime/arguments.js';
import type { DType } from '../../runtime/dtypes.js';
import { refuse } from '../../runtime/errors.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import { Typed } from '../../runtime/values/literal.js';
import { mapLeaves } from '../nesting.js';
import type { Draws } from './draws.js';

const caller = 'function';

/** Marks the place of a fetched tensor in a function's result. */
class Fetch {
  constructor(readonly index: number) {}
}

export class Trace implements Tracer {
  /** Whether the function made a variable, in which case it may do something else the next time. */
  madeVariables = false;
  readonly #graph = new Graph();
  /** The eager tensors that are built into it. */
  readonly captured = new Set<Tensor>();
  readonly #session: Session;
  /** Whether each variable that it reads was trainable then, on which its gradients depend. */
  readonly #trainable = new Map<EagerVariable, boolean>();
  /** How each placeholder gets its value from the arguments of a call. */
  readonly #feeds: [GraphNode, (args: readonly TensorLike[]) => TensorLike][] = [];
  /** The values that each variable may have, latest first. All but the last were assigned in branches. */
  readonly #values = new Map<EagerVariable, GraphNode[]>();
  readonly #assignments = new Map<EagerVariable, number>();
  readonly #fetches: GraphNode[] = [];
  #result: unknown;
  #recordsSeen = 0;
  #openLoops = 0;
  /** The arguments of the call that is being traced. */
  #args: readonly Tensor[] = [];

  constructor(rounding: Rounding) {
    this.#session = new Session(this.#graph, rounding);
  }

  /** `fn` is given a placeholder for each of `args`. */
  build(args: readonly Tensor[], fn: (inputs: GraphNode[]) => unknown): void {
    const graph = this.#graph;
    graph.builder.tracedSeeds = 0;
    graph.builder.onCapture = (tensor) => this.captured.add(tensor);
    tracers.set(graph, this);
    this.#args = args;
    try {
      graph.asDefault(() => {
        const result = fn(
          args.map(({ dtype, shape }, i) => this.#input(dtype, shape, 'argument', (given) => given[i])),
        );
        checkSynchronous(caller, result);
        const fetch = (leaf: Typed): Fetch => new Fetch(this.#fetches.push(ops.identity(leaf) as GraphNode) - 1);
        this.#result = mapLeaves(caller, result, (leaf) => (leaf instanceof Typed ? fetch(leaf) : leaf));
        for (const variable of this.#assignments.keys()) this.#fetches.push(this.read(variable));
      });
    } finally {
      this.#args = [];
      graph.builder.onCapture = undefined;
      tracers.delete(graph);
    }
  }

  /** Whether no variable has been frozen or thawed since it was built. */
  get isCurrent(): boolean {
    for (const [variable, trainable] of this.#trainable) if (variable.trainable !== trainable) return false;
    return true;
  }

  /** A call that fails changes no variable. */
  run(args: readonly TensorLike[], draws: Draws): unknown {
    const run = (): Tensor[] => this.#session.run(this.#fetches, this.#feedsFor(args));
    const variables = (): EagerVariable[] => [...this.#assignments.keys(), ...this.#values.keys()];
    const values = this.#graph.builder.seeded.all.size > 0 ? draws.during(this.#session, variables, run) : run();
    let next = values.length - this.#assignments.size;
    for (const variable of this.#assignments.keys()) {
      variable.store(values[next]);
      values[next++].dispose();
    }
    return mapLeaves(caller, this.#result, (leaf) => (leaf instanceof Fetch ? values[leaf.index] : leaf));
  }

  dispose(): void {
    this.#session.dispose();
    this.#graph.dispose();
  }

  read(variable: EagerVariable): GraphNode {
    const values = this.#valuesOf(variable);
    const node = values.length === 1 ? values[0] : merge(this.#graph.builder, values)[0];
    owners.set(node, variable);
    return node;
  }

  write(variable: EagerVariable, value: GraphNode): void {
    const { builder } = this.#graph;
    const { name, shape, validateShape } = variable;
    if (this.#isInLoop()) {
      const remedy = "carry the value as one of the loop's variables, and assign it afterwards";
      refuse('INVALID_GRAPH', caller, `'${name}' cannot be assigned inside a traced whileLoop; ${remedy}`);
    }
    const isUnsure = validateShape && (value.shape?.includes(null) ?? true);
    const checked = isUnsure ? (ops.ensureShape(value, { shape }) as GraphNode) : value;
    this.#values.set(variable, builder.isConditional ? [checked, ...this.#valuesOf(variable)] : [checked]);
    this.#assignments.set(variable, this.assignments(variable) + 1);
  }

  assignments(variable: EagerVariable): number {
    return this.#assignments.get(variable) ?? 0;
  }

  initialize(initial: unknown): Tensor {
    this.madeVariables = true;
    if (!(initial instanceof GraphNode)) return toTensor('Variable', initial as TensorLike);
    return eagerly(() => tidy(() => this.#session.run(initial as GraphNode, this.#feedsFor(this.#args))));
  }

  feed(dtype: DType, value: () => number): GraphNode {
    return this.#input(dtype, [], 'setting', value);
  }

  #valuesOf(variable: EagerVariable): GraphNode[] {
    const { dtype, shape } = variable.current();
    const values = this.#values.get(variable) ?? [
      this.#input(dtype, variable.validateShape ? shape : null, variable.name, () => variable.current()),
    ];
    this.#values.set(variable, values);
    this.#trainable.set(variable, variable.trainable);
    return values;
  }

  /** Whether the nodes that are added now are inside a loop. */
  #isInLoop(): boolean {
    const { records } = this.#graph.builder;
    for (; this.#recordsSeen < records.length; this.#recordsSeen++) {
      const record = records[this.#recordsSeen];
      if (record?.kind === 'loop') this.#openLoops++;
      else if (record?.kind === 'loopEnd' && record.outputs?.[0].record === record) this.#openLoops--;
    }
    return this.#openLoops > 0;
  }

  #input(
    dtype: DType,
    shape: readonly number[] | null,
    name: string,
    value: (args: readonly TensorLike[]) => TensorLike,
  ) {
    const node = placeholder(dtype, shape, name);
    this.#feeds.push([node, value]);
    return node;
  }

  #feedsFor(args: readonly TensorLike[]): [GraphNode, TensorLike][] {
    return this.#feeds.map(([node, value]) => [node, value(args)]);
  }
}
