import type { Fail } from '../formats/failure.js';
import { checkLimit, MOST_EXPANDED_BYTES } from '../formats/limits.js';
import { elementCount, expandedBytes, storedCount, type TensorDef, tensorOf } from '../formats/tensor-def.js';
import { eagerly } from '../graph/dispatch/context.js';
import type { Graph } from '../graph/graph.js';
import type { GraphNode } from '../graph/node.js';
import * as ops from '../lib/ops.js';
import { tidy } from '../runtime/scope.js';
import type { Tensor } from '../runtime/tensor.js';
import { packWeights } from './narrow-weights.js';
import type { Transposed } from './program.js';

/** Past this, one value that fills a constant is repeated only when a run needs it. */
const LARGEST_EAGER_FILL = 4096;

/** The nodes of a model's stored tensors. Every frontend makes them here, so each is in the core once. */
export class Constants {
  readonly #nodes = new WeakMap<TensorDef, GraphNode>();
  readonly #transposed = new WeakMap<TensorDef, Transposed>();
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
    const known = this.#transposed.get(def);
    if (known && String(known.order) === String(order)) return known.node;
    const node = this.#addWeights(def, order);
    this.#transposed.set(def, { node, order });
    return node;
  }

  findTransposed(def: TensorDef): Transposed | undefined {
    return this.#transposed.get(def);
  }

  add(def: TensorDef): GraphNode {
    const known = this.#nodes.get(def);
    if (known) return known;
    this.#expandedBytes += expandedBytes(def);
    checkLimit(this.#expandedBytes, MOST_EXPANDED_BYTES, 'bytes of repeated values in its constants', this.fail);
    const isFill = storedCount(def) <= 1 && elementCount(def.shape) > LARGEST_EAGER_FILL;
    if (isFill) return ops.broadcastTo(this.#addWeights({ ...def, shape: [] }), def.shape) as GraphNode;
    const node = this.#addWeights(def);
    this.#nodes.set(def, node);
    return node;
  }

  /** A constant, or an op that widens one. */
  #addWeights(def: TensorDef, order?: readonly number[]): GraphNode {
    const constant = (tensor: Tensor): GraphNode => this.graph.builder.addConstant(tensor.storedFor('constant'));
    return tidy(() => {
      const narrow = eagerly(() => packWeights(def, order, this.fail));
      if (narrow) return ops.weightsWiden(constant(narrow.packed), narrow.form) as GraphNode;
      const tensor = tensorOf(def, this.fail);
      return constant(order ? (eagerly(() => ops.transpose(tensor, [...order])) as Tensor) : tensor);
    });
  }
}
