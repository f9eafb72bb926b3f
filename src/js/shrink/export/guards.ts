// Which branches a node is in. The core skips a node when any input or control is dead; TensorFlow.js has no control
// edges that say as much, so the export passes the node's inputs through a `Switch` for each of its branches.
import type { AnyNode, GraphNode } from '../../graph/node.js';

/** Holds when `condition`, a bool or an index, picks `branch` out of `count`. */
export interface Guard {
  readonly condition: GraphNode;
  readonly branch: number;
  readonly count: number;
}

export type Guards = ReadonlySet<Guard>;

export const UNGUARDED: Guards = new Set();

export function union(sets: readonly Guards[]): Guards {
  const largest = sets.reduce((best, set) => (set.size > best.size ? set : best), UNGUARDED);
  const all = sets.flatMap((set) => [...set]);
  return all.every((guard) => largest.has(guard)) ? largest : new Set(all);
}

export class Branches {
  readonly #guards = new Map<AnyNode, Guards>();
  readonly #choices = new Map<string, Guard[]>();

  /** `nodes` has each after its inputs. */
  constructor(nodes: readonly AnyNode[]) {
    for (const node of nodes) this.#guards.set(node, this.#derive(node));
  }

  of(node: AnyNode): Guards {
    return this.#guards.get(node) ?? UNGUARDED;
  }

  /** The guards of each input of a merge that the others do not share. */
  alternatives(merge: AnyNode): Guard[][] {
    return merge.record.operands.map((input) => [...this.of(input)].filter((guard) => !this.of(merge).has(guard)));
  }

  /** Whether exactly one input of a merge is alive whenever its own branch is taken. */
  isExclusive(merge: AnyNode): boolean {
    const alternatives = this.alternatives(merge);
    const differ = (a: Guard[], b: Guard[]): boolean =>
      a.some(({ condition, branch }) => b.some((other) => other.condition === condition && other.branch !== branch));
    const share = alternatives.reduce((sum, guards) => sum + guards.reduce((part, { count }) => part / count, 1), 0);
    return share > 1 - 1e-9 && alternatives.every((a, i) => alternatives.slice(0, i).every((b) => differ(a, b)));
  }

  #derive(node: AnyNode): Guards {
    const { kind, operands, controls, outputs = [], loop } = node.record;
    const inputs = operands.map((input) => this.of(input));
    const waits = controls.map((control) => this.of(control));
    if (kind === 'merge') {
      const shared = [...inputs[0]].filter((guard) => inputs.every((guards) => guards.has(guard)));
      return union([new Set(shared), ...waits]);
    }
    if (kind === 'switch') inputs.push(new Set([this.#choicesOf(operands[1], outputs.length)[outputs.indexOf(node)]]));
    if (loop) inputs.push(...[...loop.carried, loop.condition].map((part) => this.of(part)));
    return union([...inputs, ...waits]);
  }

  /** Switches on copies of one value share their guards. */
  #choicesOf(index: AnyNode, count: number): Guard[] {
    let condition = index as GraphNode;
    while (condition.record.application?.op.name === 'identity') condition = condition.record.operands[0] as GraphNode;
    const key = `${condition.id} ${count}`;
    const choices =
      this.#choices.get(key) ?? Array.from({ length: count }, (_, branch) => ({ condition, branch, count }));
    this.#choices.set(key, choices);
    return choices;
  }
}
