// What backpropagation walks over: the ops on a tape, or the nodes of a graph.

import { switchOn } from '../graph/control.js';
import type { Application, Value } from '../graph/dispatch/bind.js';
import { GraphNode } from '../graph/node.js';
import type { Scoped } from '../runtime/scope.js';
import type { Key } from './keys.js';
import type { Backward } from './loops/gradients.js';
import { loopGradients } from './loops/gradients.js';
import { capturedBy } from './loops/replay.js';
import { isConstantOp, ruleFor } from './rules/index.js';
import type { Partial, Rule } from './rules/rule.js';

/** A use of an op, or of a function with a rule of its own. */
export interface Recorded extends Application {
  readonly rule?: Rule;
  /** Keeps the tensors that such a rule reads, until the result is disposed. */
  readonly retain?: () => Pick<Scoped, 'dispose'>;
}

export interface Step {
  readonly name: string;
  /** Greater than that of the steps that made its inputs. */
  readonly order: number;
  readonly inputs: readonly Value[];
  readonly outputs: readonly Value[];
  /** Absent if there is no rule. */
  readonly partials?: (
    gradients: readonly (Value | undefined)[],
    backward: Backward,
  ) => readonly (Partial | undefined)[];
  /** Whether it takes gradients into the branches of a graph, where a run may leave them without a value. */
  readonly branches?: boolean;
}

export function stepOfOp(recorded: Recorded, order: number): Step {
  const { op, inputs, outputs, attributes } = recorded;
  const rule = recorded.rule ?? ruleFor(op.name);
  const partials: Step['partials'] =
    rule && ((gradients) => rule(gradients[0] as Value, { op, inputs, outputs, attributes, gradients }));
  return { name: op.caller, order, inputs, outputs, partials };
}

/** The step that made a node, unless no path leads through it. Its results all give equal ones. */
export function stepOfNode(node: GraphNode): Step | undefined {
  const { application, kind, outputs: siblings = [node] } = node.record;
  const outputs = (application?.outputs ?? siblings) as readonly GraphNode[];
  const order = outputs[0].id;
  if (application) return isConstantOp(application.op.name) ? undefined : stepOfOp(application, order);
  const { loop } = node.record;
  if (loop) {
    const inputs = [...loop.initial, ...capturedBy(loop)];
    const partials: Step['partials'] = (gradients, backward) =>
      loopGradients(loop, inputs.slice(loop.initial.length), gradients, backward).map((gradient) => () => gradient);
    return { name: node.op, order, inputs, outputs: loop.last, partials };
  }
  const inputs = node.inputs.filter((input) => input.dtype !== null) as GraphNode[];
  if (inputs.length === 0) return undefined;
  const step = { name: node.op, order, inputs, outputs };
  if (kind === 'placeholder' || kind === 'read') return { ...step, partials: ([g]) => [() => g] };
  if (kind === 'switch') {
    // Each branch that has a gradient hands it to the one input.
    const partials: Step['partials'] = (gradients) => gradients.map((g) => () => g);
    return { ...step, inputs: outputs.map(() => inputs[0]), partials, branches: true };
  }
  if (kind !== 'merge') return step;
  const partials: Step['partials'] = ([g]) =>
    switchOn(node.graph.builder, g as GraphNode, outputs[1], inputs.length).map((taken) => () => taken);
  return { ...step, partials, branches: true };
}

/** The steps of a graph's nodes, with no path through any of `stops`. */
export const stepsOfGraph =
  (stops: ReadonlySet<Key> = new Set()) =>
  (key: Key): Step | undefined =>
    key instanceof GraphNode && !stops.has(key) ? stepOfNode(key) : undefined;
