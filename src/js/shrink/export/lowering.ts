// Lowers a graph's nodes to TensorFlow's, one at a time and in order.
//
// A rule rewrites one op with the typed op library, in a scratch graph where placeholders stand for its inputs. What it
// builds there is lowered in turn, until only TensorFlow.js's own ops are left. So rules compose, and the core infers
// the shapes that they need.

import type { TensorDef } from '../../formats/tensor-def.js';
import type { Application, Value } from '../../graph/dispatch/bind.js';
import { withGraph } from '../../graph/dispatch/context.js';
import { Graph } from '../../graph/graph.js';
import type { AnyNode, GraphNode, Loop } from '../../graph/node.js';
import * as ops from '../../lib/ops.js';
import { typeNamed } from '../../runtime/dtypes.js';
import { layerName, loopOf } from '../walk.js';
import { constantWire, fold, knownValue } from './folding.js';
import { type Branches, type Guard, type Guards, union } from './guards.js';
import type { ListFamily } from './list-families.js';
import { type TfNode, typeOf, type ValueType, type Wire } from './nodes.js';
import { ruleFor } from './rules/index.js';
import { Lacking, type Site } from './rules/rule.js';
import { Scope } from './scope.js';

/** What the lowering is told of the graph. */
export interface Survey {
  readonly branches: Branches;
  readonly lists: ReadonlyMap<AnyNode, ListFamily>;
  /** The name and the stored form of each weight. */
  readonly weights: ReadonlyMap<AnyNode, { name: string; stored?: TensorDef }>;
  /** The value that each variable has once the model has loaded. */
  readonly initialValues: ReadonlyMap<AnyNode, GraphNode>;
}

const wiresOf = (node: TfNode, guards = union(node.inputs.map((input) => input.guards))): Wire[] =>
  node.results.map((_, index) => ({ node, index, guards }));

export class Lowering {
  readonly #scratch = new Graph();
  readonly #survey: Survey;
  #scope = new Scope();
  /** The loops that are open, the innermost last. */
  readonly #loops: Loop[] = [];
  /** The name of the model's node that is being lowered. */
  #name = '';

  constructor(survey: Survey) {
    this.#survey = survey;
  }

  dispose(): void {
    this.#scratch.dispose();
  }

  wireOf(node: AnyNode): Wire {
    return this.#scope.get(node);
  }

  /** Makes a node an input. With a `fallback`, it need not be fed. */
  feed(node: GraphNode, { dtype, shape }: ValueType, fallback?: AnyNode): TfNode {
    const op = fallback ? 'PlaceholderWithDefault' : 'Placeholder';
    const inputs = fallback ? [this.wireOf(fallback)] : [];
    const attributes = { dtype: { type: dtype }, shape: { shape } };
    const placeholder = { name: node.name, op, inputs, attributes, results: [{ dtype, shape }] };
    this.#scope.set(node, wiresOf(placeholder)[0]);
    return placeholder;
  }

  /** Lowers a node of the model, unless that is done. Its inputs must have been. */
  lower(node: AnyNode): void {
    if (this.#scope.has(node)) return;
    const { kind } = node.record;
    const loop = loopOf(node);
    this.#name = layerName(node);
    if (kind === 'op' || kind === 'constant') this.#compute(node as GraphNode);
    else if (kind === 'carry' && loop) this.#carry(node as GraphNode, loop);
    else if (loop) this.#closeLoop(loop);
    else this.#scope.set(node, kind === 'merge' ? this.#merge(node) : this.#passOn(node));
  }

  /** A variable is its first value. A switch is its input, since what reads it gets the switches that it needs. */
  #passOn(node: AnyNode): Wire {
    const { kind, operands, variable = node } = node.record;
    const source = this.#survey.initialValues.get(variable) ?? (/^(switch|placeholder)$/.test(kind) && operands[0]);
    if (source && kind !== 'isInitialized') return this.wireOf(source);
    return this.#lacking(kind === 'placeholder' ? 'an input that the signature does not list' : `a ${kind} of state`, [
      node,
    ])[0];
  }

  /** A list is lowered to one tensor, with a row for each item. */
  #typeOf(node: AnyNode): ValueType {
    const family = node.dtype === 'variant' ? this.#survey.lists.get(node) : undefined;
    if (!family?.dtype) return node as GraphNode;
    return { dtype: family.dtype, shape: family.item && [null, ...family.item.map(() => null)] };
  }

  #lacking(what: string, results: readonly AnyNode[], inputs: readonly Wire[] = []): Wire[] {
    const types = results.map((node) => this.#typeOf(node));
    return wiresOf({ name: this.#name, op: '', inputs, attributes: {}, results: types, lacks: what });
  }

  #compute(node: GraphNode): void {
    const { application, operands } = node.record;
    const weight = this.#survey.weights.get(node);
    const known = knownValue(node);
    if (known) {
      this.#scope.set(node, constantWire(weight?.name ?? this.#name, known, weight?.stored));
      return;
    }
    const { op, outputs } = application as Application;
    const inputs = operands.map((input) => this.wireOf(input));
    const folded =
      op.name === 'identity' ? inputs : fold(application as Application, inputs, ruleFor(op.name) !== undefined);
    const named = weight && folded?.[0].node.value && [constantWire(weight.name, folded[0].node.value, weight.stored)];
    const wires = named ?? folded ?? this.#apply(node, inputs);
    for (const [i, output] of outputs.entries()) this.#scope.set(output as GraphNode, wires[i]);
  }

  #apply(node: GraphNode, given: readonly Wire[]): Wire[] {
    const { op, attributes, outputs } = node.record.application as Application;
    const guards = this.#survey.branches.of(node);
    // Rules need to see constants, so those stay as they are, unless nothing else would keep the op from running.
    const isUnfolded = given.every(({ node }) => node.value) && op.name !== 'table.build';
    const inputs = given.map((wire, i) =>
      wire.node.value && (i > 0 || !isUnfolded) ? wire : this.#guarded(wire, guards),
    );
    const results = (outputs as GraphNode[]).map((output) => this.#typeOf(output));
    const site: Site = {
      op: op.name,
      results,
      list: this.#survey.lists.get(node),
      isInLoop: this.#loops.length > 0,
      emit: (name, values, tfAttributes = {}, types = results) => {
        const wires = values.map((value) => this.#lowered(value as GraphNode));
        const made = { name: this.#name, op: name, inputs: wires, attributes: tfAttributes, results: types };
        return wiresOf(made).map((wire) => this.#standIn(wire));
      },
      nodeOf: (value) => this.#lowered(value as GraphNode).node,
    };
    try {
      const rule = ruleFor(op.name);
      if (!rule) throw new Lacking();
      if (site.list?.dtype === 'variant') throw new Lacking('of lists');
      const types = node.record.operands.map((operand) => this.#typeOf(operand));
      return this.#rewrite(inputs, types, (values) => rule(values, attributes, site));
    } catch (error) {
      if (!(error instanceof Lacking)) throw error;
      const name = op.name === 'host.call' ? JSON.parse(attributes.request as string)[0] : op.name;
      return this.#lacking(`${name}${error.message && ` ${error.message}`}`, outputs as GraphNode[], inputs);
    }
  }

  #rewrite(inputs: readonly Wire[], types: readonly ValueType[], build: (values: Value[]) => Value | Value[]): Wire[] {
    return withGraph(this.#scratch, () => {
      const results = [build(inputs.map((wire, i) => this.#standIn(wire, types[i])))].flat();
      return results.map((result) => this.#lowered(result as GraphNode));
    });
  }

  /** A node of the scratch graph for a wire. Rules only pass a table on, so any dtype can stand for one. */
  #standIn(wire: Wire, { dtype, shape } = typeOf(wire)): GraphNode {
    const { builder } = this.#scratch;
    const node = wire.node.value
      ? builder.addConstant(wire.node.value.storedFor('convertModel'))
      : builder.add({
          kind: 'placeholder',
          caller: 'placeholder',
          type: typeNamed(dtype === 'variant' ? 'bool' : dtype),
          shape,
        });
    this.#scope.set(node, wire);
    return node;
  }

  /** The wire of a node that a rule has built. Rules are shallow, so this may recurse. */
  #lowered(node: GraphNode): Wire {
    if (!this.#scope.has(node)) {
      for (const input of node.record.operands) this.#lowered(input as GraphNode);
      this.#compute(node);
    }
    return this.wireOf(node);
  }

  /** The wire, dead unless all of `guards` hold. */
  #guarded(wire: Wire, guards: Guards): Wire {
    const { switched, guards: assumed } = this.#scope;
    return [...guards].reduce((value, guard) => {
      if (value.guards.has(guard) || assumed.has(guard)) return value;
      const known = switched.get(guard) ?? new Map<Wire, Wire>();
      const inputs = [value, this.#predicate(guard)];
      const node = {
        name: `${value.node.name}/Switch`,
        op: 'Switch',
        inputs,
        attributes: {},
        results: [typeOf(value), typeOf(value)],
      };
      const index = guard.condition.dtype === 'bool' ? guard.branch : 1;
      const result = known.get(value) ?? { node, index, guards: new Set([...value.guards, guard]) };
      switched.set(guard, known.set(value, result));
      return result;
    }, wire);
  }

  /** An index that is out of range picks the last branch. */
  #predicate(guard: Guard): Wire {
    const { condition, branch, count } = guard;
    const test = ([index]: Value[]): Value => {
      if (index.dtype === 'bool') return index;
      return branch < count - 1
        ? ops.equal(index, branch)
        : ops.logicalOr(ops.less(index, 0), ops.greaterEqual(index, branch));
    };
    const wire = this.#scope.predicates.get(guard) ?? this.#rewrite([this.wireOf(condition)], [condition], test)[0];
    this.#scope.predicates.set(guard, wire);
    return wire;
  }

  /** Its second result is the position of the input that was alive. */
  #merge(node: AnyNode): Wire {
    const { branches } = this.#survey;
    const { operands, outputs = [] } = node.record;
    if (!branches.isExclusive(node)) {
      return this.#lacking('a merge that is not of all the branches of a condition', [node])[0];
    }
    const inputs = operands.map((input, i) => {
      const [wire] = node === outputs[0] ? [this.wireOf(input)] : this.#rewrite([], [], () => ops.identity(i));
      return this.#guarded(wire, branches.of(input));
    });
    const merge = { name: this.#name, op: 'Merge', inputs, attributes: {}, results: [this.#typeOf(node)] };
    return wiresOf(merge, branches.of(node))[0];
  }

  #carry(node: GraphNode, loop: Loop): void {
    if (this.#loops.at(-1) !== loop) {
      this.#loops.push(loop);
      this.#scope = new Scope(
        this.#scope,
        union([this.#scope.guards, this.#survey.branches.of(loop.last[loop.carried.indexOf(node)])]),
      );
    }
    const initial = (this.#scope.outer as Scope).get(node.record.operands[0]);
    this.#scope.set(node, this.#scope.carry(initial, this.#typeOf(node)));
  }

  #closeLoop(loop: Loop): void {
    const inner = this.#scope;
    const positions = [...loop.carried.keys()].filter((i) => inner.has(loop.carried[i]));
    const [condition, ...next] = [loop.condition, ...positions.map((i) => loop.next[i])].map((value) =>
      inner.get(value),
    );
    this.#loops.pop();
    this.#scope = inner.outer as Scope;
    const results = wiresOf(inner.close(this.#name, condition, next, (wire) => this.#guarded(wire, inner.guards)));
    for (const [k, i] of positions.entries()) this.#scope.set(loop.last[i], results[k]);
  }
}
