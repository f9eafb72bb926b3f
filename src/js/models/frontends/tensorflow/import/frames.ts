// Finds the loops in a TensorFlow 1 graph. Each value goes Enter, Merge, Switch, and then NextIteration or Exit.

import type { Fail } from '../../../../formats/failure.js';
import { checkLimit, DEEPEST_NESTING } from '../../../../formats/limits.js';
import { quote } from '../../../../runtime/errors.js';
import { decodeText } from '../../../../runtime/text.js';
import type { NodeDef } from '../definition.js';
import { dataInputs, parseReference } from '../files/references.js';

/** A graph's nodes by name, and who reads each. */
interface Nodes {
  readonly nodes: ReadonlyMap<string, NodeDef>;
  readers(node: NodeDef): Iterable<NodeDef>;
}

/** A value that changes with each pass. */
export interface Carried {
  readonly enter: NodeDef;
  readonly merge: NodeDef;
  readonly next: NodeDef;
  readonly switches: NodeDef[];
}

export interface Frame {
  readonly name: string;
  readonly enters: NodeDef[];
  readonly carried: Carried[];
  /** Its LoopCond. */
  test?: NodeDef;
}

/** The op, whether or not it passes a reference. */
export const plainOp = ({ op }: NodeDef): string => op.replace(/^Ref/, '');

export class Frames {
  /** The frame that each Exit leaves, and the position of its value. */
  readonly exits = new Map<NodeDef, { frame: Frame; position: number }>();
  /** How many loops are around each node that is in one. */
  readonly #depths = new Map<NodeDef, number>();

  constructor(index: Nodes, fail: Fail) {
    const frames = new Map<string, Frame>();
    for (const enter of index.nodes.values()) {
      if (plainOp(enter) !== 'Enter') continue;
      const name = decodeText(enter.attrs.get('frame_name')?.s ?? new Uint8Array());
      const frame = frames.get(name) ?? { name, enters: [], carried: [] };
      frames.set(name, frame);
      frame.enters.push(enter);
      this.#depths.set(enter, 1);
      for (const merge of index.readers(enter)) this.#addCarried(index, frame, enter, merge, fail);
    }
    this.#spreadDepths(index, fail);
  }

  isInside(node: NodeDef): boolean {
    return (this.#depths.get(node) ?? 0) > (plainOp(node) === 'Exit' ? 1 : 0);
  }

  #addCarried(index: Nodes, frame: Frame, enter: NodeDef, merge: NodeDef, fail: Fail): void {
    if (plainOp(merge) !== 'Merge' || merge.inputs.length > 2 + DEEPEST_NESTING) return;
    const source = (input = '') => index.nodes.get(parseReference(input).node);
    const inputs = dataInputs(merge).map(source);
    const next = inputs.find((input) => input && plainOp(input) === 'NextIteration');
    if (!next || !inputs.includes(enter)) return;
    const carried: Carried = { enter, merge, next, switches: [] };
    const position = frame.carried.push(carried) - 1;
    for (const reader of index.readers(merge)) {
      const test = source(reader.inputs[1]);
      if (plainOp(reader) !== 'Switch' || test?.op !== 'LoopCond') continue;
      frame.test ??= test;
      if (frame.test !== test) fail(`the loop ${quote(frame.name)} has two conditions`, 'INVALID_GRAPH');
      carried.switches.push(reader);
      for (const exit of index.readers(reader)) if (plainOp(exit) === 'Exit') this.exits.set(exit, { frame, position });
    }
  }

  #spreadDepths(index: Nodes, fail: Fail): void {
    const pending = new Set(this.#depths.keys());
    for (const node of pending) {
      pending.delete(node);
      const after = (this.#depths.get(node) ?? 0) - Number(plainOp(node) === 'Exit');
      for (const reader of index.readers(node)) {
        const depth = after + Number(plainOp(reader) === 'Enter');
        if (depth <= (this.#depths.get(reader) ?? 0)) continue;
        checkLimit(depth, DEEPEST_NESTING, 'levels of nested loops', fail);
        this.#depths.set(reader, depth);
        pending.add(reader);
      }
    }
  }
}
