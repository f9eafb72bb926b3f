import type { Fail } from '../formats/failure.js';
import { checkLimit, MOST_EXPANDED_BYTES } from '../formats/limits.js';
import { elementCount, expandedBytes, storedCount, type TensorDef, tensorOf } from '../formats/tensor-def.js';
import { eagerly } from '../graph/dispatch/context.js';
import type { Graph } from '../graph/graph.js';
import type { GraphNode } from '../graph/node.js';
import * as ops from '../lib/ops.js';
import { dispose } from '../runtime/scope.js';
import type { Tensor } from '../runtime/tensor.js';

/** Past this, one value that fills a constant is repeated only when a run needs it. */
const LARGEST_EAGER_FILL = 4096;

/** The nodes of a model's stored tensors. Every frontend makes them here, so each is in the core once. */
export class Constants {
  readonly #nodes = new WeakMap<TensorDef, GraphNode>();
  #expandedBytes = 0;

  constructor(
    private readonly graph: Graph,
    private readonly fail: Fail,
  ) {}

  /** The node of a tensor that has been added. */
  find(def: TensorDef): GraphNode | undefined {
    return this.#nodes.get(def);
  }

  /** The tensor with its axes in another order, as a file's filters may need. Only that form is kept. */
  addTransposed(def: TensorDef, order: readonly number[]): GraphNode {
    const tensor = tensorOf(def, this.fail);
    const moved = eagerly(() => ops.transpose(tensor, [...order])) as Tensor;
    const node = this.graph.builder.addConstant(moved.storedFor('constant'));
    dispose([tensor, moved]);
    return node;
  }

  add(def: TensorDef): GraphNode {
    const known = this.#nodes.get(def);
    if (known) return known;
    this.#expandedBytes += expandedBytes(def);
    checkLimit(this.#expandedBytes, MOST_EXPANDED_BYTES, 'bytes of repeated values in its constants', this.fail);
    const isFill = storedCount(def) <= 1 && elementCount(def.shape) > LARGEST_EAGER_FILL;
    const tensor = tensorOf(isFill ? { ...def, shape: [] } : def, this.fail);
    const node = this.graph.builder.addConstant(tensor.storedFor('constant'));
    tensor.dispose();
    if (isFill) return ops.broadcastTo(node, def.shape) as GraphNode;
    this.#nodes.set(def, node);
    return node;
  }
}
