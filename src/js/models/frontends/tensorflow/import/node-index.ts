import type { Fail } from '../../../../formats/failure.js';
import { checkLimit, LONGEST_NAME } from '../../../../formats/limits.js';
import { quote } from '../../../../runtime/errors.js';
import type { NodeDef } from '../definition.js';
import { parseReference } from '../files/references.js';
import { Frames } from './frames.js';

/** The nodes of a graph or a function by name, and what is worked out from them when first needed. */
export class NodeIndex {
  readonly nodes = new Map<string, NodeDef>();
  readonly #fail: Fail;
  #readers: Map<string, Set<NodeDef>> | undefined;
  #frames: Frames | undefined;
  #hasFrames = false;

  constructor(nodes: readonly NodeDef[], fail: Fail) {
    this.#fail = fail;
    for (const node of nodes) {
      checkLimit(node.name.length, LONGEST_NAME, "characters in a node's name", fail);
      if (this.nodes.has(node.name)) fail(`two nodes have the name ${quote(node.name)}`, 'INVALID_GRAPH');
      this.nodes.set(node.name, node);
      this.#hasFrames ||= node.op.endsWith('Enter');
    }
  }

  /** The nodes that read `node` or wait for it. */
  readers(node: NodeDef): Iterable<NodeDef> {
    if (!this.#readers) {
      this.#readers = new Map();
      for (const reader of this.nodes.values()) {
        for (const input of reader.inputs) {
          const name = parseReference(input).node;
          this.#readers.set(name, (this.#readers.get(name) ?? new Set<NodeDef>()).add(reader));
        }
      }
    }
    return this.#readers.get(node.name) ?? [];
  }

  /** Undefined if it has no TensorFlow 1 loop. */
  get frames(): Frames | undefined {
    if (this.#hasFrames) this.#frames ??= new Frames(this, this.#fail);
    return this.#frames;
  }
}
