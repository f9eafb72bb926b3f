// Layers of one input that keep its shape, and draw nothing.

import type { Value } from '../../graph/dispatch/bind.js';
import type { Variable } from '../../graph/variable.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { softmax } from '../activations.js';
import { activate, activation } from '../base/activation.js';
import { setMask } from '../base/annotations.js';
import type { Fields } from '../base/fields.js';
import * as field from '../base/fields.js';
import type { CallOptions, LayerOptions } from '../base/layer-options.js';
import { alignedMask } from '../base/math.js';
import { axesBelow, axisIn, knownSize, rankOf, type Shape } from '../base/shapes.js';
import { StandardLayer, weightFields } from '../base/standard-layer.js';
import { L1L2, type TensorFunction } from '../regularizers.js';

/** A layer that hands its input's mask on. */
export abstract class MaskKeeping<F extends Fields = Record<never, never>> extends StandardLayer<F> {
  override supportsMasking = true;
}

/** Its input, unchanged. */
export class Identity extends MaskKeeping {
  constructor(options?: LayerOptions) {
    super('Identity', {}, options);
  }

  /** @internal */
  protected override checkInputs(): void {}

  override call(x: unknown): unknown {
    return x;
  }
}

const ACTIVATION = { activation: activation() };

/** Applies an activation, given by its name or as a function. */
export class Activation extends MaskKeeping<typeof ACTIVATION> {
  constructor(activation: string | TensorFunction, options?: LayerOptions) {
    super('Activation', ACTIVATION, options, { activation });
  }

  override call(x: Value): Value {
    return activate(this.config.activation, x);
  }
}

const RELU = { maxValue: field.optional(field.number()), negativeSlope: field.number(0), threshold: field.number(0) };

/** `x` above `threshold`, up to `maxValue`; and below it, `negativeSlope * (x - threshold)`. */
export class ReLU extends MaskKeeping<typeof RELU> {
  constructor(options?: LayerOptions<typeof RELU>) {
    super('ReLU', RELU, options);
  }

  override call(x: Value): Value {
    const { maxValue, negativeSlope, threshold } = this.config;
    const rectified = threshold !== 0 ? ops.where(ops.greater(x, threshold), x, 0) : maxValue === 6 ? x : ops.relu(x);
    const clip = (): Value =>
      maxValue === 6 ? ops.relu6(rectified) : ops.clipByValue(rectified, 0, maxValue as number);
    const above = maxValue === null ? rectified : clip();
    return negativeSlope === 0
      ? above
      : ops.subtract(above, ops.multiply(ops.relu(ops.subtract(threshold, x)), negativeSlope));
  }
}

const LEAKY_RELU = { negativeSlope: field.number(0.3) };

/** `x` above zero, and `negativeSlope * x` below: 0.3 by default. */
export class LeakyReLU extends MaskKeeping<typeof LEAKY_RELU> {
  constructor(options?: LayerOptions<typeof LEAKY_RELU>) {
    super('LeakyReLU', LEAKY_RELU, options);
  }

  override call(x: Value): Value {
    return ops.leakyRelu(x, this.config.negativeSlope);
  }
}

const PRELU = { sharedAxes: field.optional(field.list(field.count())), ...weightFields('alpha', 'zeros') };

/** A `LeakyReLU` that learns a slope for each element, or one along `sharedAxes`. */
export class PReLU extends MaskKeeping<typeof PRELU> {
  /** The slopes, once it is built. */
  alpha!: Variable;

  constructor(options?: LayerOptions<typeof PRELU>) {
    super('PReLU', PRELU, options);
  }

  override build(shape: Shape): void {
    const sizeAt = (axis: number): number => (this.config.sharedAxes?.includes(axis) ? 1 : knownSize(shape, axis));
    this.alpha = this.weightFor('alpha', axesBelow(shape.length).slice(1).map(sizeAt));
  }

  override call(x: Value): Value {
    return ops.leakyRelu(x, this.cast(this.alpha));
  }
}

const ELU_FIELDS = { alpha: field.number(1) };

/** `x` above zero, and `alpha * (exp(x) - 1)` below. */
export class ELU extends MaskKeeping<typeof ELU_FIELDS> {
  constructor(options?: LayerOptions<typeof ELU_FIELDS>) {
    super('ELU', ELU_FIELDS, options);
  }

  override call(x: Value): Value {
    const [{ alpha }, y] = [this.config, ops.elu(x)];
    return alpha === 1 ? y : ops.where(ops.greater(x, 0), y, ops.multiply(y, alpha));
  }
}

/** Probabilities over some axes, among the places that a mask keeps. Where it keeps none, they are all equal. */
export function maskedSoftmax(x: Value, axes: readonly number[], mask?: Value): Value {
  const logits = mask ? ops.where(mask, x, x.dtype === 'float16' ? -3e4 : -1e9) : x;
  if (axes.length === 1) return ops.softmax(logits, axes[0]);
  const powers = ops.exp(ops.subtract(logits, ops.stopGradient(ops.reduceMax(logits, axes, { keepDims: true }))));
  return ops.divide(powers, ops.reduceSum(powers, axes, { keepDims: true }));
}

const SOFTMAX = { axis: field.list(field.integer(-1)) };

/** Probabilities along `axis`, which is the last by default. What a mask hides gets 0. */
export class Softmax extends MaskKeeping<typeof SOFTMAX> {
  constructor(options?: LayerOptions<typeof SOFTMAX>) {
    super('Softmax', SOFTMAX, options);
  }

  override call(x: Value, { mask }: CallOptions): Value {
    const { axis } = this.config;
    if (!mask && axis.length === 1 && axisIn(axis[0], rankOf(x)) === rankOf(x) - 1) return softmax(x);
    const kept = mask ? inDType(ops.identity(mask as Value), 'bool') : undefined;
    const probabilities = maskedSoftmax(x, axis, kept);
    return kept && !this.isFromKeras2 ? ops.where(kept, probabilities, 0) : probabilities;
  }
}

const MASKING = { maskValue: field.number(0) };

/** Masks the steps whose features all equal `maskValue`, so that the layers after it skip them. */
export class Masking extends StandardLayer<typeof MASKING> {
  constructor(options?: LayerOptions<typeof MASKING>) {
    super('Masking', MASKING, options);
  }

  override call(x: Value): Value {
    const mask = ops.reduceAny(ops.notEqual(x, this.config.maskValue), -1);
    const output = ops.where(alignedMask(mask, x), x, 0);
    setMask(output, mask);
    return output;
  }
}

const PENALTIES = { l1: field.number(0), l2: field.number(0) };

/** Its input, on which training pays the penalties `l1` and `l2`. */
export class ActivityRegularization extends MaskKeeping<typeof PENALTIES> {
  constructor(options?: LayerOptions<typeof PENALTIES>) {
    super('ActivityRegularization', PENALTIES, options);
  }

  override call(x: Value): Value {
    const { l1, l2 } = this.config;
    this.addActivityPenalty(new L1L2({ l1, l2 }), x);
    return x;
  }
}

const LAMBDA = {
  function: field.checked<(inputs: never) => unknown>('a function', (value) => typeof value === 'function'),
};

/** Applies a function that is written with ops. A saved model needs it again in `customObjects`, under the layer's name. */
export class Lambda extends StandardLayer<typeof LAMBDA> {
  constructor(fn: (inputs: never) => unknown, options?: LayerOptions) {
    super('Lambda', LAMBDA, options, { function: fn });
  }

  /** @internal */
  protected override checkInputs(): void {}

  override call(inputs: unknown): unknown {
    return this.config.function(inputs as never);
  }
}
