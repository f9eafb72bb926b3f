// The gradient of `model.run` and `session.run`. The backward nodes are added to the graph that ran, and a second run
// computes the forward values again on the way, so a tape holds only the inputs and the outputs.

import { closure } from '../graph/closure.js';
import { withGraph, withObserver } from '../graph/dispatch/context.js';
import type { AnyNode, GraphNode, GraphRun } from '../graph/node.js';
import { placeholder } from '../graph/placeholders.js';
import { refuse } from '../runtime/errors.js';
import type { Tensor } from '../runtime/tensor.js';
import { backpropagate } from './backpropagate.js';
import { gradientDType } from './gradient-types.js';
import type { Rule } from './rules/rule.js';
import { stepsOfGraph } from './steps.js';

const caller = 'gradient';

/** A placeholder for the gradient of each target, and the source's gradient, unless no path leads to it. */
interface Backward {
  readonly seeds: readonly GraphNode[];
  readonly gradient: GraphNode | null;
}

/** For each source, by the ids of the targets and of the fed nodes. A training loop then adds its nodes only once. */
const built = new WeakMap<GraphNode, Map<string, Backward>>();

/** The nodes that a run of `targets` computes, in the order that they run in. */
function computedFor(targets: readonly GraphNode[], fed: readonly AnyNode[]): AnyNode[] {
  const isComputed = (node: AnyNode): boolean => !fed.includes(node);
  return closure(targets.filter(isComputed), ({ record }) =>
    [...record.operands, ...record.controls].filter(isComputed),
  );
}

function checkDifferentiable(nodes: readonly AnyNode[], source: GraphNode): void {
  const reject = (reason: string): never => refuse('UNSUPPORTED_OP', caller, `this run has no gradient: ${reason}`);
  const reached = new Set<AnyNode>([source]);
  for (const node of nodes) {
    const { variable, kind, application, operands } = node.record;
    if (variable || kind === 'variable' || application?.op.stateful)
      reject(`'${node.name}' uses a variable or draws random numbers, so a second run could give other values`);
    if (!operands.some((operand) => reached.has(operand))) continue;
    reached.add(node);
    // Other integers end a path silently, but these stand for the model's floats.
    if (application?.op.name.startsWith('quantized.'))
      reject(`'${node.name}' computes on quantized integers; use the float model that it was made from`);
  }
}

function build(targets: readonly GraphNode[], source: GraphNode, fed: readonly GraphNode[]): Backward {
  checkDifferentiable(computedFor(targets, fed), source);
  const seeds = targets.map((target) => placeholder(gradientDType(target), target.shape, 'gradient'));
  const [gradient] = backpropagate({
    caller,
    targets,
    seeds,
    sources: [source],
    fillsZeros: false,
    stepOf: stepsOfGraph(new Set(fed)),
  });
  return { seeds, gradient: gradient as GraphNode | null };
}

function backwardOf(targets: readonly GraphNode[], source: GraphNode, fed: readonly GraphNode[]): Backward {
  const key = JSON.stringify([targets, fed].map((nodes) => nodes.map(({ id }) => id)));
  const known = built.get(source) ?? new Map<string, Backward>();
  const backward =
    known.get(key) ?? withObserver(undefined, () => withGraph(source.graph, () => build(targets, source, fed)));
  built.set(source, known.set(key, backward));
  return backward;
}

export const ruleOfRun =
  ({ fed, fetched, evaluate }: GraphRun): Rule =>
  (_, { inputs, gradients }) =>
    fed.map((source) => () => {
      const { seeds, gradient } = backwardOf(
        fetched.filter((_, i) => gradients[i]),
        source,
        fed,
      );
      const values = [...inputs, ...gradients.filter(Boolean)] as Tensor[];
      return gradient
        ? evaluate(
            gradient,
            [...fed, ...seeds].map((node, i) => [node, values[i]]),
          )
        : undefined;
    });
