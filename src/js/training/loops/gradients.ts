// The gradient of a loop in a graph is a second loop, which goes over the passes from last to first. It takes each
// pass's values from the first loop's history, computes that pass again, and differentiates it.

import type { Block } from '../../graph/control.js';
import { addLoop } from '../../graph/control.js';
import type { Value } from '../../graph/dispatch/bind.js';
import type { GraphNode, Loop } from '../../graph/node.js';
import * as ops from '../../lib/ops.js';
import { addGradients, zeroGradient } from '../gradient-types.js';
import { keyOf } from '../keys.js';
import { integers } from '../rules/shapes.js';
import { isOutside, leavesBehind, Replay } from './replay.js';

/** What the gradient of a loop needs of the backpropagation that has come to it. */
export interface Backward {
  readonly caller: string;
  /** Whether a value's gradient leads to a source. */
  isWanted(input: Value): boolean;
  /** Differentiates the nodes from the id `start` on. A source that no path reaches gets null. */
  within(
    start: number,
    targets: readonly Value[],
    seeds: readonly Value[],
    sources: readonly Value[],
  ): (Value | null)[];
}

/** The positions of the carried values, and the outer values, that the results with a gradient depend on. */
function reachedFrom(loop: Loop, gradients: readonly (Value | undefined)[]): [number[], Set<GraphNode>] {
  const positions = new Set(loop.last.flatMap((_, i) => (gradients[i] ? [i] : [])));
  const outer = new Set<GraphNode>();
  for (const position of positions) {
    for (const leaf of leavesBehind(loop, [loop.next[position]])) {
      if (isOutside(loop, leaf)) outer.add(leaf);
      else positions.add(loop.carried.indexOf(leaf));
    }
  }
  return [[...positions], outer];
}

function popLike(list: GraphNode, { dtype, shape }: GraphNode): GraphNode[] {
  return ops.listPop(list, integers(shape?.map((size) => size ?? -1) ?? -1), { dtype }) as GraphNode[];
}

/** The gradients of a loop's initial values and then of `captured`, from those of its results. */
export function loopGradients(
  loop: Loop,
  captured: readonly GraphNode[],
  gradients: readonly (Value | undefined)[],
  { caller, isWanted, within }: Backward,
): (Value | undefined)[] {
  const { builder } = loop.end.graph;
  const [positions, reached] = reachedFrom(loop, gradients);
  // Several nodes may stand for one variable, and each gets the gradient of them all.
  const wanted = captured.filter((node) => reached.has(node) && isWanted(node));
  const outer = [...new Map(wanted.map((node) => [keyOf(node), node])).values()];
  // The lists of a loop's own history are its last values. They lack a history, which a second derivative needs.
  const ownHistory = loop.history && positions.every((i) => i < loop.carried.length / 2) ? loop.history : undefined;
  const history = ownHistory ?? (new Replay(caller, builder).loop(loop, true).history as readonly GraphNode[]);
  const seeds = positions.map((i) => gradients[i] ?? zeroGradient(loop.last[i]));
  const sums = outer.map(zeroGradient);

  const goBack = (values: readonly GraphNode[]): Block => {
    const popped = history.map((_, i) => popLike(values[i], loop.carried[i]));
    const [later, earlierSums] = [values.slice(history.length), values.slice(history.length + positions.length)];
    const replay = new Replay(caller, builder);
    const start = builder.records.length;
    const lists = loop.initial.slice(history.length);
    replay.substitute(loop.carried, [...popped.map(([, value]) => value), ...lists]);
    replay.range(loop.start + 1, loop.end.id);
    const carried = positions.map((i) => replay.of(loop.carried[i]));
    const found = within(
      start,
      positions.map((i) => replay.of(loop.next[i])),
      later,
      [...carried, ...outer],
    );
    const earlier = carried.map((value, i) => found[i] ?? zeroGradient(value));
    const added = earlierSums.map((sum, i) => {
      const part = found[carried.length + i];
      return part ? addGradients(sum, part) : sum;
    });
    return { values: [...popped.map(([rest]) => rest), ...earlier, ...added] as GraphNode[] };
  };

  const { values } = addLoop(builder, {
    initial: [...history, ...seeds, ...sums] as GraphNode[],
    shapes: [...history, ...positions.map((i) => loop.carried[i]), ...outer].map(({ shape }) => shape),
    test: ([list]) => ops.greater(ops.listLength(list), 0) as GraphNode,
    body: goBack,
  });
  const results = values.slice(history.length);
  return [
    ...loop.initial.map((_, i) => results[positions.indexOf(i)]),
    ...captured.map((node) => (outer.includes(node) ? results[positions.length + outer.indexOf(node)] : undefined)),
  ];
}
