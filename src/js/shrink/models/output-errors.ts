// Adds up the error of a model's output over several runs.
import { type Comparison, type ErrorSums, errorSums, summarizeError } from '../../api/compare.js';
import * as tf from '../../api/index.js';
import type { ModelPort } from '../../models/program.js';
import { dtypeInfo } from '../../runtime/dtypes.js';
import { tidy } from '../../runtime/scope.js';
import type { Tensor } from '../../runtime/tensor.js';
import { addErrors, NO_ERROR } from '../weights/error-sums.js';

/** One output of two models. Over several runs, its shape is that of the first. */
export interface ComparedOutput extends ModelPort {
  /** For real numbers and bools. */
  error?: Comparison;
  /** How many elements differ. It is absent if the shapes do. */
  different?: number;
  /** The other model's shape, if it differs. */
  otherShape?: readonly number[];
  /** For class scores: the share of samples, from 0 to 1, whose top class is the same. */
  topClassAgreement?: number;
}

const count = (flags: Tensor): number => Number(tf.reduceSum(tf.cast(flags, 'int32')).item());

const isReal = ({ dtype }: Tensor): boolean => !/complex|other/.test(dtypeInfo(dtype).kind);

/** One row for each sample, which sums to 1 or is named as scores are, or is all that the model gives. */
function isClassScores(name: string, x: Tensor, isOnly: boolean): boolean {
  const classes = x.shape.at(-1) ?? 0;
  if (
    dtypeInfo(x.dtype).kind !== 'float' ||
    classes < 2 ||
    x.size === 0 ||
    x.size !== classes * (x.rank > 1 ? x.shape[0] : 1)
  )
    return false;
  if ((isOnly && x.rank === 2) || /logit|score|prob|class|softmax/i.test(name)) return true;
  return Number(tf.reduceMax(tf.abs(tf.subtract(tf.reduceSum(tf.cast(x, 'float32'), -1), 1))).item()) < 1e-2;
}

export class OutputErrors {
  #port: ModelPort | undefined;
  #otherShape: readonly number[] | undefined;
  #sums: ErrorSums | undefined;
  #different = 0;
  /** Whether a run failed, or a value that was finite is no longer. */
  #isBroken = false;
  #classes: { agreed: number; rows: number } | undefined;

  constructor(
    private readonly name: string,
    private readonly isOnly: boolean,
  ) {}

  /** Without `other`, the other model failed to run. */
  add(reference: Tensor, other: Tensor | undefined): void {
    tidy(() => {
      const { dtype, shape } = reference;
      if (!this.#port && isClassScores(this.name, reference, this.isOnly)) this.#classes = { agreed: 0, rows: 0 };
      this.#port ??= { name: this.name, dtype, shape };
      this.#isBroken ||= !other;
      if (!other) return;
      if (String(shape) !== String(other.shape)) {
        this.#port = { name: this.name, dtype, shape };
        this.#otherShape = other.shape;
        return;
      }
      this.#different += count(tf.notEqual(reference, other.dtype === dtype ? other : tf.cast(other, dtype)));
      if (!isReal(reference) || !isReal(other)) return;
      const sums = errorSums(reference, other);
      this.#sums = addErrors(this.#sums ?? NO_ERROR, sums);
      this.#isBroken ||= sums.nonFinite > 0 && sums.nonFinite > errorSums(reference, reference).nonFinite;
      if (!this.#classes) return;
      this.#classes.agreed += count(tf.equal(tf.argMax(reference, -1), tf.argMax(other, -1)));
      this.#classes.rows += reference.size / shape[shape.length - 1];
    });
  }

  /** The power of the error over that of the reference. What cannot be subtracted is all noise if any of it differs. */
  get noise(): number {
    if (this.#otherShape || this.#isBroken) return 1;
    if (!this.#sums) return Number(this.#different > 0);
    return (
      this.#sums.sumSquaredError &&
      this.#sums.sumSquaredError / (this.#sums.sumSquaredReference || this.#sums.sumSquaredError)
    );
  }

  summary(): ComparedOutput {
    const port = this.#port as ModelPort;
    if (this.#otherShape) return { ...port, otherShape: this.#otherShape };
    const agreement = this.#classes && { topClassAgreement: this.#classes.agreed / this.#classes.rows };
    return { ...port, error: this.#sums && summarizeError(this.#sums), different: this.#different, ...agreement };
  }
}
