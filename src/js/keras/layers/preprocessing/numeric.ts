// Layers that bring numbers into the range that a model expects.

import type { Value } from '../../../graph/dispatch/bind.js';
import type { TensorLike } from '../../../graph/operand-types.js';
import * as ops from '../../../lib/ops.js';
import { inDType, numbersAs } from '../../../lib/scalars.js';
import { refuse } from '../../../runtime/errors.js';
import { tidy } from '../../../runtime/scope.js';
import type { Tensor } from '../../../runtime/tensor.js';
import type { Numbers } from '../../base/fields.js';
import * as field from '../../base/fields.js';
import type { LayerOptions } from '../../base/layer-options.js';
import { EPSILON, momentsOver } from '../../base/math.js';
import { axesBelow, rankOf, reshaped, type Shape } from '../../base/shapes.js';
import { MaskKeeping } from '../basic.js';
import { sizesAlong, sortedAxes, spreadOver } from '../normalization.js';

const RESCALING = { scale: field.numbers(), offset: field.numbers(0) };

/** `x * scale + offset`. Either may be a list, with an entry for each channel. */
export class Rescaling extends MaskKeeping<typeof RESCALING> {
  constructor(scale: Numbers, options?: LayerOptions<typeof RESCALING>) {
    super('Rescaling', RESCALING, options, { scale });
  }

  override call(x: Value): Value {
    const { scale, offset } = this.config;
    const scaled = ops.multiply(this.cast(x), scale as number);
    return offset === 0 ? scaled : ops.add(scaled, offset as number);
  }
}

const NORMALIZATION = {
  /** The axes that have statistics of their own: the last by default. With null, all elements share them. */
  axis: field.optional(field.list(field.integer(-1)), true),
  /** With `variance`, in place of `adapt`. */
  mean: field.optional(field.numbers()),
  variance: field.optional(field.numbers()),
  /** Undoes the normalization. */
  invert: field.flag(),
};

/** Gives each feature the mean 0 and the variance 1, by statistics that are given, or that `adapt` finds. */
export class Normalization extends MaskKeeping<typeof NORMALIZATION> {
  constructor(options?: LayerOptions<typeof NORMALIZATION>) {
    super('Normalization', NORMALIZATION, options);
    if ((this.config.mean === null) !== (this.config.variance === null)) {
      refuse('INVALID_ARGUMENT', this.className, 'give both mean and variance, or neither');
    }
  }

  /** Takes the statistics of some samples. */
  adapt(data: TensorLike): void {
    if (this.config.mean !== null)
      refuse('INVALID_ARGUMENT', 'adapt', `'${this.name}' was given its mean and variance`);
    tidy(() => {
      const x = inDType(ops.identity(data), 'float64');
      this.ensureBuilt(x.shape);
      const kept = sortedAxes(this.config.axis ?? [], rankOf(x));
      const others = axesBelow(rankOf(x)).filter((axis) => !kept.includes(axis));
      const statistics = momentsOver(x, others);
      this.setWeights([...statistics.map((values) => reshaped(values, this.ownWeights[0].shape) as Tensor), 0]);
    });
  }

  override build(inputShape: Shape): void {
    if (this.config.mean !== null) return;
    const statistic = { shape: sizesAlong(inputShape, this.config.axis ?? []), trainable: false };
    this.addWeight({ name: 'mean', initializer: 'zeros', ...statistic });
    this.addWeight({ name: 'variance', initializer: 'ones', ...statistic });
    // Nothing reads it, but Keras's files have it.
    this.addWeight({ name: 'count', initializer: 'zeros', dtype: 'int64', trainable: false });
  }

  override call(input: Value): Value {
    const [x, axes] = [this.cast(input), this.config.axis ?? []];
    const [mean, variance] = [this.config.mean, this.config.variance].map((given, i) => {
      const values = given === null ? this.cast(this.weights[i]) : ops.identity(numbersAs(given as number, x.dtype));
      return rankOf(values) === axes.length ? spreadOver(values, x, axes) : values;
    });
    const deviation = ops.maximum(ops.sqrt(variance), EPSILON);
    return this.config.invert
      ? ops.add(ops.multiply(x, deviation), mean)
      : ops.divide(ops.subtract(x, mean), deviation);
  }
}
