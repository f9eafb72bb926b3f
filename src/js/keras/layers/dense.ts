import type { Value } from '../../graph/dispatch/bind.js';
import type { Variable } from '../../graph/variable.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { describe, refuse } from '../../runtime/errors.js';
import { activate, activation } from '../base/activation.js';
import * as field from '../base/fields.js';
import type { LayerOptions } from '../base/layer-options.js';
import { project } from '../base/math.js';
import { knownSize, productOf, rankOf, requireRank, reshaped, type Shape, sizesOf } from '../base/shapes.js';
import { StandardLayer, weightFields } from '../base/standard-layer.js';

/** The options of a layer that adds a bias and applies an activation. */
export const BIASED = {
  /** None by default. */
  activation: activation(),
  /** True by default. */
  useBias: field.flag(true),
  ...weightFields('bias', 'zeros'),
};

const KERNEL = weightFields('kernel', 'glorot_uniform');
const DENSE = { units: field.count(), ...BIASED, ...KERNEL };

/**
 * `activation(matmul(x, kernel) + bias)`, along the last axis.
 *
 * @example
 * ```js
 * const hidden = new tf.keras.layers.Dense(16, { activation: 'relu' });
 * ```
 */
export class Dense extends StandardLayer<typeof DENSE> {
  override supportsMasking = true;
  /** Of shape `[inputs, units]`, once it is built. */
  kernel!: Variable;
  /** Absent without `useBias`. */
  bias: Variable | undefined;

  /** @param units - The size of the output's last axis. */
  constructor(units: number, options?: LayerOptions<typeof DENSE>) {
    super('Dense', DENSE, options, { units });
  }

  override build(shape: Shape): void {
    const { units, useBias } = this.config;
    this.kernel = this.weightFor('kernel', [knownSize(shape, -1), units]);
    if (useBias) this.bias = this.weightFor('bias', [units]);
  }

  override call(x: Value): Value {
    const product = project(this.cast(x), this.cast(this.kernel));
    return activate(this.config.activation, this.bias ? ops.add(product, this.cast(this.bias)) : product);
  }
}

const EINSUM_DENSE = {
  equation: field.text(),
  outputShape: field.shape(),
  /** None by default. */
  activation: activation(),
  /** The letters of the output that the bias varies along. There is no bias by default. */
  biasAxes: field.optional(field.text()),
  ...KERNEL,
  ...weightFields('bias', 'zeros'),
};

/** The letters of each term, with a spare letter for each axis that an ellipsis stands for. */
function termsOf(equation: string, rank: number): string[] {
  const terms = /^([a-z.]+),([a-z]+)->([a-z.]+)$/i.exec(equation.replaceAll(' ', ''))?.slice(1);
  if (!terms)
    return refuse('INVALID_ARGUMENT', 'keras', `it must be like 'abc,cd->abd', not ${describe(equation)}`, {
      argument: 'equation',
    });
  const spare = [...'ZYXWVUTSRQPONMLKJIHGFEDCBA'].filter((letter) => !equation.includes(letter));
  const elided = spare.slice(0, Math.max(0, rank - terms[0].replace('...', '').length)).join('');
  return terms.map((term) => term.replace('...', elided));
}

/** A dense layer over any axes, which an `einsum` equation of the input and the kernel names. */
export class EinsumDense extends StandardLayer<typeof EINSUM_DENSE> {
  /** Once it is built. */
  kernel!: Variable;
  /** Absent without `biasAxes`. */
  bias: Variable | undefined;

  /** @param outputShape - The output's sizes, without the batch and what an ellipsis stands for. */
  constructor(equation: string, outputShape: number | Shape, options?: LayerOptions<typeof EINSUM_DENSE>) {
    super('EinsumDense', EINSUM_DENSE, options, { equation, outputShape });
  }

  override build(shape: Shape): void {
    const { equation, outputShape, biasAxes } = this.config;
    const [input, kernel, output] = termsOf(equation, shape.length);
    requireRank(shape, input.length);
    const named = [...output].filter((letter) => equation.includes(letter)).slice(-outputShape.length);
    const sizeNamed = (letter: string): number =>
      (input.includes(letter) ? shape[input.indexOf(letter)] : null) ??
      outputShape[named.indexOf(letter)] ??
      refuse('INVALID_SHAPE', 'keras', `neither the input nor outputShape gives the size of '${letter}'`, {
        argument: 'equation',
      });
    this.kernel = this.weightFor('kernel', Array.from(kernel, sizeNamed));
    if (!biasAxes) return;
    const spanned = [...output].slice([...output].findIndex((letter) => biasAxes.includes(letter)));
    this.bias = this.weightFor(
      'bias',
      spanned.map((letter) => (biasAxes.includes(letter) ? sizeNamed(letter) : 1)),
    );
  }

  override call(x: Value): Value {
    const product = contract(this.cast(x), this.cast(this.kernel), termsOf(this.config.equation, rankOf(x)));
    return activate(this.config.activation, this.bias ? ops.add(product, this.cast(this.bias)) : product);
  }
}

/** Where the input's last axes meet the kernel's first, it is a product with a matrix, which a model packs once. */
function contract(x: Value, weights: Value, [input, kernel, output]: string[]): Value {
  const shared = [...kernel].filter((letter) => input.includes(letter)).length;
  const kept = input.length - shared;
  if (!input.endsWith(kernel.slice(0, shared)) || output !== input.slice(0, kept) + kernel.slice(shared)) {
    return ops.einsum([x, weights], { equation: `${input},${kernel}->${output}` });
  }
  const [outer, sizes] = [sizesOf(x).slice(0, kept), sizesOf(weights)];
  const [depth, width] = [productOf(sizes.slice(0, shared)), productOf(sizes.slice(shared))];
  const product = project(reshaped(x, [...outer, depth]), reshaped(weights, [depth, width]));
  return reshaped(product, [...outer, ...sizes.slice(shared)]);
}

const EMBEDDING = {
  inputDim: field.count(),
  outputDim: field.count(),
  /** Takes the index 0 for padding, which the layers after it skip. */
  maskZero: field.flag(),
  ...weightFields('embeddings', 'uniform'),
};

/** A learned vector for each index. */
export class Embedding extends StandardLayer<typeof EMBEDDING> {
  override supportsMasking = true;
  /** @internal */
  protected override castsInputs = false;
  /** Of shape `[inputDim, outputDim]`, once it is built. */
  embeddings!: Variable;

  /**
   * @param inputDim - How many indices there are.
   * @param outputDim - The length of each vector.
   */
  constructor(inputDim: number, outputDim: number, options?: LayerOptions<typeof EMBEDDING>) {
    super('Embedding', EMBEDDING, options, { inputDim, outputDim });
  }

  override build(): void {
    this.embeddings = this.weightFor('embeddings', [this.config.inputDim, this.config.outputDim]);
  }

  override call(x: Value): Value {
    return this.cast(ops.gather(this.embeddings, x.dtype === 'int64' ? x : inDType(x, 'int32'), 0));
  }

  override computeMask(x: Value): Value | undefined {
    return this.config.maskZero ? ops.notEqual(x, 0) : undefined;
  }
}
