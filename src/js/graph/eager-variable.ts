// A variable outside a graph, which holds its own value.

import { checkFlag } from '../runtime/arguments.js';
import type { OpName } from '../runtime/core/op-table.js';
import { opNamed } from '../runtime/core/op-table.js';
import { viewOf } from '../runtime/core/stored.js';
import type { DType, TypeRecord } from '../runtime/dtypes.js';
import { formatShape, refuse } from '../runtime/errors.js';
import { tidy } from '../runtime/scope.js';
import { Tensor } from '../runtime/tensor.js';
import type { Scalar, TypedArray } from '../runtime/values/arrays.js';
import type { NestedArray } from '../runtime/values/decode.js';
import { Typed } from '../runtime/values/literal.js';
import { bind, type Value } from './dispatch/bind.js';
import { defaultGraph, withObserver } from './dispatch/context.js';
import { plainAs } from './dispatch/inputs.js';
import { couldMatch } from './dispatch/known.js';
import { toTensor } from './dispatch/to-tensor.js';
import type { Graph } from './graph.js';
import { GraphNode } from './node.js';
import type { TensorLike } from './operand-types.js';

export interface VariableSettings {
  readonly name: string;
  readonly validateShape: boolean;
  readonly trainable: boolean;
}

/** Stands in for the values of eager variables while a function is traced into a graph. */
export interface Tracer {
  read(variable: EagerVariable): GraphNode;
  write(variable: EagerVariable, value: GraphNode): void;
  /** The value that a new variable starts with. */
  initialize(initial: unknown): Tensor;
  /** A scalar that is asked for again on every call. */
  feed(dtype: DType, value: () => number): GraphNode;
  /** How many times the trace has assigned to a variable so far. */
  assignments(variable: EagerVariable): number;
}

/** The tracer of each graph that is being traced. */
export const tracers = new WeakMap<Graph, Tracer>();

/** The variable that a stored value or a node is a value of. Gradients reach the variable through any of them. */
export const owners = new WeakMap<object, EagerVariable>();

export function activeTracer(): Tracer | undefined {
  const graph = defaultGraph();
  return graph && tracers.get(graph);
}

/** See the interface Variable. */
export class EagerVariable extends Typed {
  readonly name: string;
  readonly validateShape: boolean;
  #trainable: boolean;
  #value!: Tensor;

  constructor(initial: unknown, { name, validateShape, trainable }: VariableSettings) {
    super();
    this.name = name;
    this.validateShape = validateShape;
    this.#trainable = trainable;
    tidy(() => this.store(activeTracer()?.initialize(initial) ?? toTensor('Variable', initial as TensorLike)));
  }

  get trainable(): boolean {
    return this.#trainable;
  }

  set trainable(trainable: boolean) {
    this.#trainable = checkFlag('Variable', 'trainable', trainable);
  }

  get type(): TypeRecord {
    return this.#value.type;
  }

  get dtype(): DType {
    return this.#value.dtype;
  }

  get shape(): readonly number[] {
    return this.#value.shape;
  }

  get rank(): number {
    return this.#value.rank;
  }

  get size(): number {
    return this.#value.size;
  }

  get isDisposed(): boolean {
    return this.#value.isDisposed;
  }

  get initializer(): never {
    return refuse('INVALID_GRAPH', 'initializer', `'${this.name}' is eager, so it has had its value since it was made`);
  }

  /** Lends the value, until the next assignment. */
  current(): Tensor {
    if (!this.isDisposed) return this.#value;
    return refuse('DISPOSED', 'Variable', `'${this.name}', ${this.dtype} ${formatShape(this.shape)}, was disposed`);
  }

  /** Takes a reference of its own to a new value, which is not checked. */
  store(value: Tensor): void {
    const given = value.storedFor('Variable');
    const stored = viewOf(given, given.shape);
    owners.set(stored, this);
    this.#value?.dispose();
    this.#value = new Tensor(stored);
  }

  override operand(): Value {
    return activeTracer()?.read(this) ?? this.current();
  }

  read(): Value {
    return bind('identity', [this]);
  }

  assign(value: unknown): this {
    return this.#change('assign', value);
  }

  assignAdd(value: unknown): this {
    return this.#change('assignAdd', value, 'add');
  }

  assignSub(value: unknown): this {
    return this.#change('assignSub', value, 'subtract');
  }

  #change(caller: string, value: unknown, combine?: OpName): this {
    const tracer = activeTracer();
    const change = (): void => {
      // It is a new value of its own, so no gradient leads from the variable to what it was given.
      const given = bind(opNamed('stopGradient', caller), [plainAs(caller, value, this.type)]);
      if (given instanceof GraphNode && tracer === undefined) {
        const remedy = 'make the variable inside the graph, or trace the step with function()';
        refuse('INVALID_GRAPH', caller, `'${this.name}' is an eager variable, which a graph cannot change; ${remedy}`);
      }
      this.#check(caller, given, combine === undefined && !this.validateShape);
      const next = combine === undefined ? given : bind(opNamed(combine, caller), [this, given]);
      if (tracer) tracer.write(this, next as GraphNode);
      else this.store(next as Tensor);
    };
    withObserver(undefined, () => tidy(change));
    return this;
  }

  #check(caller: string, { dtype, shape }: Value, mayReshape: boolean): void {
    const own = this.operand();
    const dtypeFits = dtype === own.dtype;
    if (dtypeFits && (mayReshape || couldMatch(shape, own.shape))) return;
    refuse(
      dtypeFits ? 'INVALID_SHAPE' : 'INVALID_DTYPE',
      caller,
      `variable '${this.name}' is ${own.dtype} ${formatShape(own.shape)}, but the value is ${dtype} ` +
        `${formatShape(shape)}; ${dtypeFits ? 'reshape or broadcast' : 'cast'} it first`,
    );
  }

  #values(caller: string): Tensor {
    if (activeTracer() === undefined) return this.current();
    return refuse('INVALID_GRAPH', caller, `'${this.name}' has no values while a function is traced; return it`);
  }

  data(): TypedArray | string[] {
    return this.#values('data').data();
  }

  bytes(): Uint8Array {
    return this.#values('bytes').bytes();
  }

  toArray(): NestedArray {
    return this.#values('toArray').toArray();
  }

  item(): Scalar {
    return this.#values('item').item();
  }

  toJSON(): unknown {
    return this.#values('toJSON').toJSON();
  }

  override toString(): string {
    return `Variable('${this.name}', ${this.#value})`;
  }

  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }

  dispose(): void {
    this.#value.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}
