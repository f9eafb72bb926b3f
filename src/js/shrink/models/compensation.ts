// Compensated rounding: each weight is rounded so as to undo what the others' rounding did to the layer's outputs.
// src/kernels/quantization/compensation.h has the method.
import * as tf from '../../api/index.js';
import * as ops from '../../lib/ops.js';
import type { DType } from '../../runtime/dtypes.js';
import { dispose, tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import type { LayerProduct } from './layer-product.js';

/** More inputs than this are rounded in several runs, since a factor takes the square of their number in memory. */
const LONGEST_RUN = 4608;
/** What is added to the Gram matrix's diagonal, as a share of its mean. Fewer rows say less, and so get more. */
const DAMPING = 0.05;

/** The values that each weight may take: `(code - zeroPoint) * scale`. Both are float32, in the weight's shape. */
export interface Grid {
  readonly dtype: DType;
  readonly scales: Tensor;
  readonly zeroPoints: Tensor;
}

/** Some of a layer's inputs, the weakest first so that they are rounded last, and the factor of their Gram matrix. */
interface Run {
  readonly order: Tensor;
  readonly feedback: Tensor;
}

/** How many rows of its input a layer needs. */
export const rowsWanted = ({ depth }: LayerProduct): number => Math.min(8192, Math.max(4096, 4 * depth));

function factorRun(rows: Tensor, first: number, count: number): Run {
  const part = tf.slice(rows, [0, first], [-1, count]);
  const { values: energies, indices } = tf.math.topK(tf.reduceSum(tf.square(part), 0), count);
  const order = tf.reverse(indices, [0]);
  const sorted = tf.gather(part, order, { axis: 1 });
  const diagonal = tf
    .eye(count)
    .multiply(Math.max(DAMPING * (1 + count / rows.shape[0]) * Number(tf.reduceMean(energies).item()), 1e-20));
  const gram = tf.matmul(sorted, sorted, { transposeA: true }).add(diagonal);
  return { order: order.add(first), feedback: ops.quantizeFeedback(gram) as Tensor };
}

export class Compensator {
  readonly #product: LayerProduct;
  readonly #runs: Run[] = [];

  /** `rows` are finite samples of the layer's input, as [rows, depth]. */
  constructor(product: LayerProduct, rows: Tensor) {
    const length = Math.ceil(product.depth / Math.ceil(product.depth / LONGEST_RUN));
    this.#product = product;
    for (let first = 0; first < product.depth; first += length) {
      this.#runs.push(tidy(() => factorRun(rows, first, Math.min(length, product.depth - first))));
    }
  }

  /** The values of the grid that stand for `weights`, in the same shape. */
  round(weights: Tensor, { dtype, scales, zeroPoints }: Grid): Tensor {
    return tidy(() => {
      const matrices = [weights, scales, zeroPoints].map(this.#product.toMatrix);
      const rounded = this.#runs.map(({ order, feedback }) => {
        const [values, steps, zeros] = matrices.map((matrix) => tf.gather(matrix, order));
        return ops.quantizeCompensated(values, steps, zeros, feedback, { dtype }) as Tensor;
      });
      const places = ops.invertPermutation(
        tf.concat(
          this.#runs.map(({ order }) => order),
          0,
        ),
      ) as Tensor;
      return this.#product.fromMatrix(tf.gather(tf.concat(rounded, 0), places));
    });
  }

  dispose(): void {
    dispose(this.#runs);
  }
}
