// Branches and loops, out of the core's switches, merges and carried values.

import { core } from '../runtime/core/core.js';
import { refuse } from '../runtime/errors.js';
import type { Builder } from './builder.js';
import { bind } from './dispatch/bind.js';
import { currentObserver } from './dispatch/context.js';
import type { AnyNode, GraphNode, Loop, PartialShape } from './node.js';

/** `value` in the branch that `index` picks, and dead in the others. A bool picks 0 for false and 1 for true. */
export function switchOn(builder: Builder, value: GraphNode, index: GraphNode, branches = 2): GraphNode[] {
  return builder.addAll({ kind: 'switch', caller: 'switch', inputs: [value, index], outputs: branches });
}

/** The first of `values` that is not dead, and its position. */
export function merge(builder: Builder, values: readonly GraphNode[]): GraphNode[] {
  return builder.addAll({ kind: 'merge', caller: 'merge', inputs: values });
}

/** A node with no value that runs `members`, and is dead if any of them is. */
export function group(builder: Builder, members: readonly AnyNode[]): GraphNode<null> {
  return builder.add({ kind: 'group', caller: 'group', controls: members }) as AnyNode as GraphNode<null>;
}

/** What a branch or a loop's body gives, and the nodes in it that must run whether or not a value needs them. */
export interface Block {
  readonly values: readonly GraphNode[];
  readonly effects?: readonly AnyNode[];
}

/** Builds every branch, of which a run takes the one that `index` picks, or the last. They may read any outer node. */
export function addBranches(builder: Builder, index: GraphNode, branches: readonly (() => Block)[]): Required<Block> {
  const pivots = switchOn(builder, index, index, branches.length);
  const ends = branches.map((branch, i) =>
    builder.withControls([pivots[i]], () => {
      const { values, effects = [] } = branch();
      // The copies die with the branch, which a value from outside would not. The last stands for the effects.
      return builder.withControls(effects, () => [...values, index].map((value) => bind('identity', [value])));
    }),
  ) as GraphNode[][];
  const counts = ends.map(({ length }) => length - 1);
  if (counts.some((count) => count !== counts[0])) {
    refuse('INVALID_GRAPH', 'cond', `every branch must give as many values, but they give ${counts.join(' and ')}`);
  }
  const merged = ends[0].map((_, i) => {
    const alternatives = ends.map((values) => values[i]);
    return merge(builder, alternatives)[0];
  });
  return { values: merged.slice(0, -1), effects: merged.slice(-1) };
}

export interface LoopSpec {
  /** Made before the loop. Any other outer node may simply be read. */
  readonly initial: readonly GraphNode[];
  /** What each value's shape stays within, which every pass checks. */
  readonly shapes: readonly PartialShape[];
  /** Gives one bool. */
  readonly test: (values: readonly GraphNode[]) => GraphNode;
  /** Gives the next values. It may read what `test` made. */
  readonly body: (values: readonly GraphNode[]) => Block;
}

/** A list for the values that a node will have. */
const emptyListFor = ({ dtype }: GraphNode): GraphNode => bind('list.reserve', [-1, 0], { dtype }) as GraphNode;

/**
 * Builds a loop, and gives its last values. A run carries only those that it needs. Under a tape the loop keeps its
 * history by default, which spares its gradient from running it again.
 */
export function addLoop(
  builder: Builder,
  { initial, shapes, test, body }: LoopSpec,
  keepsHistory = currentObserver() !== undefined,
): Required<Block> & { loop: Loop } {
  const caller = 'whileLoop';
  const lists = keepsHistory ? initial.map(emptyListFor) : [];
  const [start] = builder.record({ kind: 'loop', caller });
  try {
    const carry = (value: GraphNode, shape: PartialShape): GraphNode =>
      builder.add({ kind: 'carry', caller, inputs: [value], shape });
    const carried = [...initial.map((value, i) => carry(value, shapes[i])), ...lists.map((list) => carry(list, []))];
    const own = carried.slice(0, initial.length);
    const condition = test(own);
    const [{ id: bodyStart }] = builder.record({ kind: 'loopTest', caller, inputs: [condition] });
    const { values, effects } = body(own);
    const longer = carried.slice(own.length).map((list, i) => bind('list.push', [list, own[i]]) as GraphNode);
    const next = [...values, ...longer];
    const [end, ...last] = builder.addAll({ kind: 'loopEnd', caller, inputs: next, controls: effects });
    const history = keepsHistory ? last.slice(own.length) : undefined;
    const loop = {
      start: start.id,
      initial: [...initial, ...lists],
      carried,
      next,
      condition,
      bodyStart,
      end,
      last,
      history,
    };
    start.loop = loop;
    for (const { record } of [end, ...last]) {
      record.inputs = Object.freeze([...initial, ...values]);
      record.loop = loop;
    }
    return { values: last.slice(0, own.length), effects: [end], loop };
  } catch (error) {
    core.abandonLoop(builder.handle.addressFor(caller));
    throw error;
  }
}
