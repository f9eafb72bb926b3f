// The values of the top-level graph or of one loop, as wires.
import type { AnyNode } from '../../graph/node.js';
import type { Guard, Guards } from './guards.js';
import { PARAMETER, resultNode, type TfNode, typeOf, type ValueType, type Wire } from './nodes.js';

export class Scope {
  /** Each wire after its `Switch` for a guard, and each guard's bool. */
  readonly switched = new Map<Guard, Map<Wire, Wire>>();
  readonly predicates = new Map<Guard, Wire>();
  readonly #wires = new Map<AnyNode, Wire>();
  /** A loop's parameters, with what it starts from: the carried values, and then the outer ones that it reads. */
  readonly #parameters: { initial: Wire; parameter: Wire }[] = [];

  /** A loop runs only if its `guards` hold, so nothing in it tests them again. */
  constructor(
    readonly outer?: Scope,
    readonly guards: Guards = new Set(),
  ) {}

  has(node: AnyNode): boolean {
    return this.#wires.has(node) || this.outer?.has(node) === true;
  }

  /** A constant is written again in each function that reads it, so it belongs to no scope. */
  set(node: AnyNode, wire: Wire): void {
    if (this.outer && wire.node.value) this.outer.set(node, wire);
    else this.#wires.set(node, wire);
  }

  get(node: AnyNode): Wire {
    const own = this.#wires.get(node);
    if (own) return own;
    const wire = (this.outer as Scope).get(node);
    if (wire.node.value) return wire;
    const parameter = this.carry(wire, typeOf(wire));
    this.#wires.set(node, parameter);
    return parameter;
  }

  carry(initial: Wire, type: ValueType): Wire {
    const node = { name: `${initial.node.name}/in_loop`, op: PARAMETER, inputs: [], attributes: {}, results: [type] };
    const parameter = { node, index: 0, guards: this.guards };
    this.#parameters.push({ initial, parameter });
    return parameter;
  }

  /** The `While` of this scope. `enter` gives a first value as the outer scope must pass it. */
  close(name: string, condition: Wire, next: readonly Wire[], enter: (initial: Wire) => Wire): TfNode {
    const parameters = this.#parameters.map(({ parameter }) => parameter.node);
    const results = parameters.map((node) => node.results[0]);
    const returns = this.#parameters.map(({ parameter }, i) => resultNode(`${name}/next`, next[i] ?? parameter));
    const stem = name.replaceAll('/', '_');
    const attributes = {
      cond: { name: `${stem}_cond`, parameters, returns: [resultNode(`${name}/goes_on`, condition)] },
      body: { name: `${stem}_body`, parameters, returns },
      output_shapes: { shapes: results.map(({ shape }) => shape) },
    };
    return { name, op: 'While', inputs: this.#parameters.map(({ initial }) => enter(initial)), attributes, results };
  }
}
