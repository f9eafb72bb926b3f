// Reverse-mode differentiation, for tapes and graphs alike.

import { merge } from '../graph/control.js';
import { bind, type Value } from '../graph/dispatch/bind.js';
import { withGraph } from '../graph/dispatch/context.js';
import { builderFor, plainAs } from '../graph/dispatch/inputs.js';
import { couldMatch } from '../graph/dispatch/known.js';
import { EagerVariable } from '../graph/eager-variable.js';
import { GraphNode } from '../graph/node.js';
import * as ops from '../lib/ops.js';
import { inDType } from '../lib/scalars.js';
import { opNamed } from '../runtime/core/op-table.js';
import { describe, formatShape, refuse } from '../runtime/errors.js';
import { tidy } from '../runtime/scope.js';
import { Tensor } from '../runtime/tensor.js';
import { addGradients, carriesGradient, gradientDType, zeroGradient } from './gradient-types.js';
import { type Key, keyOf } from './keys.js';
import type { Backward } from './loops/gradients.js';
import { shapeOf } from './rules/shapes.js';
import { type Step, stepOfNode } from './steps.js';

/** What a gradient is taken of, or with respect to. */
export type Endpoint = Value | EagerVariable;

export function checkEndpoint(caller: string, role: string, value: unknown): Endpoint {
  if (value instanceof Tensor) value.storedFor(caller);
  else if (value instanceof EagerVariable) value.current();
  else if (!(value instanceof GraphNode) || value.dtype === null) {
    refuse('INVALID_ARGUMENT', caller, `${role} must be a tensor, a variable or a node, not ${describe(value)}`);
  }
  return value as Endpoint;
}

export interface Request {
  readonly caller: string;
  readonly targets: readonly Endpoint[];
  /** The gradient of each target, which is ones if absent. */
  readonly seeds: readonly unknown[];
  readonly sources: readonly Endpoint[];
  /** Whether a source that no path reaches gets zeros, and not null. */
  readonly fillsZeros: boolean;
  /** The step that made a value, if paths lead through it. */
  stepOf(key: Key): Step | undefined;
  /** Whether a path may end at a source. */
  isTracked?(key: Key): boolean;
}

/** The steps that the targets come from, earliest first. */
function stepsBehind(targets: readonly Value[], stepOf: Request['stepOf']): Step[] {
  const steps = new Map<number, Step>();
  const keys = new Set(targets.filter(carriesGradient).map(keyOf));
  for (const key of keys) {
    const step = stepOf(key);
    if (step === undefined || steps.has(step.order)) continue;
    steps.set(step.order, step);
    for (const input of step.inputs) if (carriesGradient(input)) keys.add(keyOf(input));
  }
  return [...steps.values()].sort((a, b) => a.order - b.order);
}

/** The gradients that have reached each value so far. */
class Totals {
  readonly #parts = new Map<Key, Value[]>();
  /** Once a branch has been met, any part may be without a value in a run. */
  hasBranched = false;

  add(value: Value, gradient: Value): void {
    const key = keyOf(value);
    const parts = this.#parts.get(key);
    if (parts) parts.push(gradient);
    else this.#parts.set(key, [gradient]);
  }

  /** With `isWhole`, it has a value in every run in which `value` has one. */
  of(value: Value, isWhole: boolean): Value | undefined {
    const key = keyOf(value);
    let parts = this.#parts.get(key);
    if (parts === undefined) return undefined;
    if (this.hasBranched && (isWhole || parts.length > 1)) {
      const zeros = zeroGradient(value) as GraphNode;
      parts = parts.map((part) => merge(zeros.graph.builder, [part as GraphNode, zeros])[0]);
    }
    const total = parts.reduce(addGradients);
    this.#parts.set(key, [total]);
    return total;
  }
}

function seedFor(caller: string, target: Value, given: unknown): Value {
  const dtype = gradientDType(target);
  if (dtype === 'variant') return given as Value;
  if (given === undefined || given === null) return ops.ones(shapeOf(target), { dtype });
  const seed = bind(opNamed('identity', caller), [plainAs(caller, given, target.type)]);
  const dtypeFits = seed.dtype === target.dtype || seed.dtype === dtype;
  if (dtypeFits && seed.shape?.length === 0) return ops.broadcastTo(inDType(seed, dtype), shapeOf(target));
  if (dtypeFits && couldMatch(seed.shape, target.shape)) return inDType(seed, dtype);
  return refuse(
    dtypeFits ? 'INVALID_SHAPE' : 'INVALID_DTYPE',
    caller,
    `a target is ${target.dtype} ${formatShape(target.shape)}, ` +
      `but the gradient given for it is ${seed.dtype} ${formatShape(seed.shape)}`,
  );
}

function goBack(caller: string, step: Step, totals: Totals, dependents: ReadonlySet<Key>): void {
  const { name, inputs, outputs, partials, branches = false } = step;
  const gradients = outputs.map((output) => totals.of(output, outputs.length > 1 && !branches));
  if (gradients.every((gradient) => gradient === undefined)) return;
  if (partials === undefined) {
    const node = outputs[0] instanceof GraphNode ? `, at node '${outputs[0].name}',` : '';
    const remedy = 'give it one with customGradient, or cut the path with stopGradient';
    refuse('UNSUPPORTED_OP', caller, `${name}${node} has no gradient; ${remedy}`);
  }
  totals.hasBranched ||= branches;
  const isWanted = (input: Value): boolean => dependents.has(keyOf(input));
  const found = tidy(() =>
    partials(gradients, { caller, isWanted, within: (...ends) => differentiateWithin(caller, ...ends) }).map(
      (partial, i) => (isWanted(inputs[i]) ? partial?.() : undefined),
    ),
  );
  found.forEach((gradient, i) => {
    if (gradient !== undefined) totals.add(inputs[i], gradient);
  });
}

function differentiate(request: Request, targets: readonly Value[], sources: readonly Value[]): (Value | null)[] {
  const { caller, seeds, fillsZeros, stepOf, isTracked = () => true } = request;
  const wanted = new Set(sources.filter(carriesGradient).map(keyOf).filter(isTracked));
  const dependents = new Set(wanted);
  const steps = stepsBehind(targets, stepOf).filter(({ inputs, outputs }) => {
    if (!inputs.some((input) => dependents.has(keyOf(input)))) return false;
    for (const output of outputs) if (carriesGradient(output)) dependents.add(keyOf(output));
    return true;
  });
  const totals = new Totals();
  targets.forEach((target, i) => {
    if (dependents.has(keyOf(target))) totals.add(target, seedFor(caller, target, seeds[i]));
  });
  for (const step of steps.reverse()) goBack(caller, step, totals, dependents);
  return sources.map((source) => {
    const total = wanted.has(keyOf(source)) ? totals.of(source, true) : undefined;
    if (total === undefined) return fillsZeros ? ops.zerosLike(source) : null;
    // Sources may share a gradient, and each result must be the caller's to dispose of.
    return ops.identity(inDType(total, source.dtype));
  });
}

/** Through the nodes that were added to a graph from the id `start` on. */
function differentiateWithin(caller: string, ...[start, targets, seeds, sources]: Parameters<Backward['within']>) {
  const ends = new Set(sources.map(keyOf));
  const stepOf = (key: Key): Step | undefined =>
    key instanceof GraphNode && key.id >= start && !ends.has(key) ? stepOfNode(key) : undefined;
  return differentiate({ caller, targets, seeds, sources, fillsZeros: false, stepOf }, targets, sources);
}

/** The gradient of the targets' sum with respect to each source. */
export function backpropagate(request: Request): (Value | null)[] {
  const [targets, sources] = [request.targets, request.sources].map((list) => list.map((x) => x.operand() as Value));
  const nodes = [...targets, ...sources].filter((value) => value instanceof GraphNode);
  for (const node of nodes) builderFor(nodes)?.checkOwns(request.caller, node);
  const run = (): (Value | null)[] => tidy(() => differentiate(request, targets, sources));
  return nodes.length > 0 ? withGraph(nodes[0].graph, run) : run();
}

/** Whether the option `unconnectedGradients` asks for zeros. */
export function asksForZeros(caller: string, choice: unknown = 'none'): boolean {
  if (choice === 'none' || choice === 'zero') return choice === 'zero';
  return refuse('INVALID_ARGUMENT', caller, `unconnectedGradients must be 'none' or 'zero', not ${describe(choice)}`);
}
