import { GraphNode } from '../graph/node.js';
import type { Operand } from '../graph/operand-types.js';
import { checkOptions } from '../runtime/arguments.js';
import { describe, refuse, tagOf } from '../runtime/errors.js';
import type { Tensor } from '../runtime/tensor.js';
import { isComplex, Typed } from '../runtime/values/literal.js';
import { asksForZeros, backpropagate, checkEndpoint } from './backpropagate.js';
import { keyOf } from './keys.js';
import { stepsOfGraph } from './steps.js';

/** One node or several. Inside `asDefault`, what is typed as a tensor is a node. */
export type Nodes = GraphNode | Tensor | readonly (GraphNode | Tensor)[];

/** Options of {@link gradients}. */
export interface GradientsOptions {
  /** The gradient of each of `ys`, which is ones by default. */
  gradYs?: Operand | readonly (Operand | null)[] | null;
  /** Nodes to treat as constants. */
  stopGradients?: Nodes | null;
  /** What an `x` that no path reaches gets: `null` by default, or zeros. */
  unconnectedGradients?: 'none' | 'zero';
}

const caller = 'gradients';
const listOf = (value: unknown): readonly unknown[] => (Array.isArray(value) ? value : [value]);

/** Adds to the graph the gradient of the sum of `ys` with respect to each of `xs`. It is `null` where no path leads. */
export function gradients(
  ys: Nodes,
  xs: Nodes,
  gradYs?: GradientsOptions['gradYs'] | GradientsOptions,
): (GraphNode | null)[] {
  const isOptions = tagOf(gradYs) === 'Object' && !isComplex(gradYs);
  const known = ['gradYs', 'stopGradients', 'unconnectedGradients'] as const;
  const options = checkOptions(caller, (isOptions ? gradYs : { gradYs }) as GradientsOptions, known);
  const read = (role: string, given: unknown) => listOf(given).map((item) => checkEndpoint(caller, role, item));
  const [targets, sources] = [read('each of ys', ys), read('each of xs', xs)];
  if (!targets.every((target) => target.operand() instanceof GraphNode)) {
    refuse('INVALID_GRAPH', caller, 'ys must be the nodes of a graph; for eager tensors, use a GradientTape');
  }
  const given = options.gradYs ?? undefined;
  // One y's gradient may be bare, or in a list as Python has it.
  const isBare = !Array.isArray(ys) && !(Array.isArray(given) && given.length === 1 && given[0] instanceof Typed);
  const seeds = isBare ? [given] : listOf(given);
  if (given !== undefined && seeds.length !== targets.length) {
    refuse('INVALID_ARGUMENT', caller, `gradYs needs an item for each of ${targets.length} ys, not ${describe(given)}`);
  }
  const stops = new Set(read('each of stopGradients', options.stopGradients ?? []).map(keyOf));
  return backpropagate({
    caller,
    targets,
    seeds,
    sources,
    fillsZeros: asksForZeros(caller, options.unconnectedGradients),
    stepOf: stepsOfGraph(stops),
  }) as (GraphNode | null)[];
}
