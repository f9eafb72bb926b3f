// Adds the nodes of a loop's pass to its graph again, on other values.

import type { Builder } from '../../graph/builder.js';
import type { LoopSpec } from '../../graph/control.js';
import { addLoop, group, merge, switchOn } from '../../graph/control.js';
import { bindAll } from '../../graph/dispatch/bind.js';
import type { AnyNode, GraphNode, Loop, NodeKind } from '../../graph/node.js';
import { refuse } from '../../runtime/errors.js';
import { carriesGradient } from '../gradient-types.js';
import { isConstantOp } from '../rules/index.js';

const SOURCES: readonly NodeKind[] = ['constant', 'variable', 'placeholder'];

/** Whether a node has one value for all passes. Constants and declarations do, wherever they were added. */
export const isOutside = (loop: Loop, { id, record }: AnyNode): boolean =>
  id < loop.start || SOURCES.includes(record.kind);

/** What a node reads. For a loop's result, that includes all that the loop reads. */
export function inputsOf({ record: { application, loop, inputs } }: AnyNode): readonly GraphNode[] {
  if (loop) return [...loop.initial, ...capturedBy(loop)];
  return (application?.inputs ?? inputs) as readonly GraphNode[];
}

/** The values with a gradient that `roots` are computed from in one pass: carried ones, and those from outside. */
export function leavesBehind(loop: Loop, roots: readonly GraphNode[]): GraphNode[] {
  const leaves: GraphNode[] = [];
  const seen = new Set(roots.filter(carriesGradient));
  for (const node of seen) {
    if (isOutside(loop, node) || loop.carried.includes(node)) leaves.push(node);
    else if (!isConstantOp(node.record.application?.op.name ?? 'identity')) {
      for (const input of inputsOf(node)) if (carriesGradient(input)) seen.add(input);
    }
  }
  return leaves;
}

const captures = new WeakMap<Loop, GraphNode[]>();

/** The values from outside that a loop's results have a gradient in. */
export function capturedBy(loop: Loop): GraphNode[] {
  const captured = captures.get(loop) ?? leavesBehind(loop, loop.next).filter((node) => isOutside(loop, node));
  captures.set(loop, captured);
  return captured;
}

export class Replay {
  readonly #copies = new Map<AnyNode, AnyNode>();

  constructor(
    private readonly caller: string,
    private readonly builder: Builder,
  ) {}

  /** What stands for a node now. */
  of<Node extends AnyNode>(node: Node): Node {
    return (this.#copies.get(node) ?? node) as Node;
  }

  substitute(originals: readonly AnyNode[], copies: readonly AnyNode[]): void {
    for (const [i, node] of originals.entries()) this.#copies.set(node, copies[i]);
  }

  /** Adds the nodes with the ids from `from` up to `to`. */
  range(from: number, to: number): void {
    for (let id = from; id < to; id++) {
      const record = this.builder.records[id];
      const controls = record?.controls?.map((node) => this.of(node)) ?? [];
      if (record?.loop) {
        const { loop } = record;
        const copy = this.builder.withControls(controls, () => this.loop(loop, false));
        this.substitute([loop.end, ...loop.last], [copy.end, ...copy.last]);
        id = loop.end.id + loop.last.length;
      } else if (record?.outputs?.[0].id === id && record.kind !== 'carry' && !SOURCES.includes(record.kind)) {
        const { outputs } = record;
        this.substitute(
          outputs,
          this.builder.withControls(controls, () => this.#node(outputs)),
        );
      }
    }
  }

  /** Adds a whole loop. */
  loop(loop: Loop, keepsHistory: boolean): Loop {
    const spec: LoopSpec = {
      initial: loop.initial.map((node) => this.of(node)),
      shapes: loop.carried.map(({ shape }) => shape),
      test: (values) => {
        this.substitute(loop.carried, values);
        this.range(loop.start + 1, loop.bodyStart);
        return this.of(loop.condition);
      },
      body: () => {
        this.range(loop.bodyStart + 1, loop.end.id);
        return { values: loop.next.map((node) => this.of(node)) };
      },
    };
    return addLoop(this.builder, spec, keepsHistory).loop;
  }

  #node(outputs: readonly AnyNode[]): readonly AnyNode[] {
    const [{ record }] = outputs;
    const { application, kind } = record;
    const inputs = inputsOf(outputs[0]).map((node) => this.of(node));
    if (kind === 'switch') return switchOn(this.builder, inputs[0], inputs[1], outputs.length);
    if (kind === 'merge') return merge(this.builder, inputs);
    if (kind === 'group') return [group(this.builder, [])];
    if (application && !application.op.stateful && !('rule' in application)) {
      return bindAll(application.op, inputs, application.attributes) as GraphNode[];
    }
    const remedy = 'its passes are computed again, so keep random draws, assignments and custom gradients outside it';
    return refuse('UNSUPPORTED_OP', this.caller, `a loop with ${record.op} in it has no gradient; ${remedy}`);
  }
}
