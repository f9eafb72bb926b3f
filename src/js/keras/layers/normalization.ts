import type { Value } from '../../graph/dispatch/bind.js';
import type { Variable } from '../../graph/variable.js';
import { normalize } from '../../lib/layers.js';
import * as ops from '../../lib/ops.js';
import { inDType, widened } from '../../lib/scalars.js';
import { refuse } from '../../runtime/errors.js';
import * as field from '../base/fields.js';
import type { CallOptions, LayerOptions } from '../base/layer-options.js';
import { alignedMask, meanOver, momentsOver, toUnitLength } from '../base/math.js';
import { axesBelow, axisIn, knownSize, rankOf, reshaped, type Shape, sizeOf, sizesOf } from '../base/shapes.js';
import { StandardLayer, weightFields } from '../base/standard-layer.js';
import { initializer } from '../base/weight-options.js';
import { MaskKeeping } from './basic.js';

const AFFINE = {
  /** Added to the variance: 0.001 by default. */
  epsilon: field.number(1e-3),
  /** Whether it learns an offset, `beta`: true by default. */
  center: field.flag(true),
  /** Whether it learns a factor, `gamma`: true by default. */
  scale: field.flag(true),
  ...weightFields('gamma', 'ones'),
  ...weightFields('beta', 'zeros'),
};

/** The axes in rising order, counted from the first. */
export const sortedAxes = (axes: readonly number[], rank: number): number[] =>
  axes.map((axis) => axisIn(axis, rank)).sort((a, b) => a - b);

export const sizesAlong = (shape: Shape, axes: readonly number[]): number[] =>
  sortedAxes(axes, shape.length).map((axis) => knownSize(shape, axis));

/** Shapes a weight that spans some axes of `x` so that it broadcasts against it. */
export function spreadOver(weight: Value, x: Value, axes: readonly number[]): Value {
  const [rank, spanned] = [rankOf(x), sortedAxes(axes, rankOf(x))];
  const sizes = axesBelow(rank)
    .slice(spanned[0] ?? rank)
    .map((axis) => (spanned.includes(axis) ? sizeOf(weight, spanned.indexOf(axis)) : 1));
  return sizes.length === rankOf(weight) ? weight : reshaped(weight, sizes);
}

/** Its statistics are taken in float32 at least. */
abstract class Normalizing<F extends typeof AFFINE> extends MaskKeeping<F> {
  /** Absent without `scale`. */
  gamma: Variable | undefined;
  /** Absent without `center`. */
  beta: Variable | undefined;

  /** @internal */
  protected buildAffine(shape: readonly number[], { scale, center }: { scale: boolean; center: boolean }): void {
    if (scale) this.gamma = this.weightFor('gamma', shape);
    if (center) this.beta = this.weightFor('beta', shape);
  }

  /** `spread` shapes `gamma` and `beta` so that they broadcast against `x`. @internal */
  protected standardize(x: Value, mean: Value, variance: Value, spread: (weight: Value) => Value): Value {
    const [scale, offset] = [this.gamma, this.beta].map(
      (weight) => weight && spread(inDType(weight.operand() as Value, x.dtype)),
    );
    return this.cast(normalize(x, { mean, variance, epsilon: this.config.epsilon as number, scale, offset }, true));
  }
}

const BATCH = {
  /** The axis of the channels: the last by default. */
  axis: field.integer(-1),
  /** How much of the moving statistics each step keeps: 0.99 by default. */
  momentum: field.fraction(0.99),
  ...AFFINE,
  movingMeanInitializer: initializer('zeros'),
  movingVarianceInitializer: initializer('ones'),
};

/** Standardizes each channel: by the batch's statistics in training, and otherwise, or if frozen, by moving ones. */
export class BatchNormalization extends Normalizing<typeof BATCH> {
  /** Once it is built. */
  movingMean!: Variable;
  /** Once it is built. */
  movingVariance!: Variable;

  constructor(options?: LayerOptions<typeof BATCH>) {
    super('BatchNormalization', BATCH, options);
  }

  override build(inputShape: Shape): void {
    const { axis, movingMeanInitializer, movingVarianceInitializer } = this.config;
    const shape = sizesAlong(inputShape, [axis]);
    this.buildAffine(shape, this.config);
    // In 16 bits, a hundredth of a step's change would round away.
    const moving = { shape, trainable: false, dtype: this.dtype === 'float64' ? 'float64' : 'float32' } as const;
    this.movingMean = this.addWeight({ name: 'moving_mean', initializer: movingMeanInitializer, ...moving });
    this.movingVariance = this.addWeight({
      name: 'moving_variance',
      initializer: movingVarianceInitializer,
      ...moving,
    });
  }

  override call(input: Value, { training, mask }: CallOptions): Value {
    const x = widened(this.cast(input));
    const { axis, momentum } = this.config;
    const spread = (weight: Value): Value => spreadOver(weight, x, [axis]);
    if (!training || !this.trainable) {
      const [mean, variance] = [this.movingMean, this.movingVariance].map((moving) =>
        spread(moving.operand() as Value),
      );
      return this.standardize(x, mean, variance, spread);
    }
    const others = axesBelow(rankOf(x)).filter((other) => other !== axisIn(axis, rankOf(x)));
    const kept = mask ? alignedMask(mask as Value, x) : undefined;
    const share = kept && meanOver(inDType(kept, x.dtype), others);
    const average = (values: Value): Value =>
      kept && share ? ops.divideNoNan(meanOver(ops.where(kept, values, 0), others), share) : meanOver(values, others);
    const mean = average(x);
    const variance = average(ops.squaredDifference(x, mean));
    for (const [moving, seen] of [
      [this.movingMean, mean],
      [this.movingVariance, variance],
    ] as [Variable, Value][]) {
      moving.assign(ops.add(ops.multiply(moving, momentum), ops.multiply(ops.reshape(seen, [-1]), 1 - momentum)));
    }
    return this.standardize(x, mean, variance, spread);
  }
}

const LAYER_NORM = {
  /** The axes that are standardized together: the last by default. */
  axis: field.list(field.integer(-1)),
  ...AFFINE,
  /** Only divides by the deviation, and learns only `gamma`. */
  rmsScaling: field.flag(),
};

/** Standardizes each sample by its own statistics. */
export class LayerNormalization extends Normalizing<typeof LAYER_NORM> {
  constructor(options?: LayerOptions<typeof LAYER_NORM>) {
    super('LayerNormalization', LAYER_NORM, options);
  }

  override build(shape: Shape): void {
    const { axis, rmsScaling } = this.config;
    this.buildAffine(sizesAlong(shape, axis), rmsScaling ? { scale: true, center: false } : this.config);
  }

  override call(input: Value): Value {
    const [x, { axis, rmsScaling }] = [widened(this.cast(input)), this.config];
    const [mean, variance] = momentsOver(x, axis);
    return this.standardize(x, rmsScaling ? ops.zerosLike(mean) : mean, variance, (weight) =>
      spreadOver(weight, x, axis),
    );
  }
}

const GROUP = {
  /** 32 by default. With -1, each channel is a group. */
  groups: field.count(32, -1),
  /** The axis of the channels: the last by default. */
  axis: field.integer(-1),
  ...AFFINE,
};

/** Standardizes each group of a sample's channels. */
export class GroupNormalization extends Normalizing<typeof GROUP> {
  constructor(options?: LayerOptions<typeof GROUP>) {
    super('GroupNormalization', GROUP, options);
  }

  override build(shape: Shape): void {
    const [{ groups }, [channels]] = [this.config, sizesAlong(shape, [this.config.axis])];
    if (channels % groups !== 0)
      refuse('INVALID_SHAPE', 'keras', `${groups} must divide the ${channels} channels`, { argument: 'groups' });
    this.buildAffine([channels], this.config);
  }

  override call(input: Value): Value {
    const [sizes, axis] = [sizesOf(input), axisIn(this.config.axis, rankOf(input))];
    const channels = sizes[axis] as number;
    const groups = this.config.groups === -1 ? channels : this.config.groups;
    const split = [groups, channels / groups];
    const x = reshaped(widened(this.cast(input)), [...sizes.slice(0, axis), ...split, ...sizes.slice(axis + 1)]);
    const within = axesBelow(rankOf(x)).filter((other) => other !== 0 && other !== axis);
    const spread = (weight: Value): Value => spreadOver(reshaped(weight, split), x, [axis, axis + 1]);
    return reshaped(this.standardize(x, ...momentsOver(x, within), spread), sizes);
  }
}

const UNIT = { axis: field.list(field.integer(-1)) };

/** Scales each vector along `axis` to the length 1. */
export class UnitNormalization extends MaskKeeping<typeof UNIT> {
  constructor(options?: LayerOptions<typeof UNIT>) {
    super('UnitNormalization', UNIT, options);
  }

  override call(x: Value): Value {
    return this.cast(toUnitLength(widened(this.cast(x)), this.config.axis, 1e-12));
  }
}

const RMS = { ...UNIT, epsilon: field.number(1e-6) };

/** Divides each vector along `axis` by its root mean square, and learns a factor for each element. */
export class RMSNormalization extends StandardLayer<typeof RMS> {
  /** Once it is built. */
  scale!: Variable;

  constructor(options?: LayerOptions<typeof RMS>) {
    super('RMSNormalization', RMS, options);
  }

  override build(shape: Shape): void {
    this.scale = this.addWeight({ name: 'scale', shape: sizesAlong(shape, this.config.axis), initializer: 'ones' });
  }

  override call(input: Value): Value {
    const [x, { axis, epsilon }] = [widened(this.cast(input)), this.config];
    const unit = ops.multiply(x, ops.rsqrt(ops.add(meanOver(ops.square(x), axis), epsilon)));
    return ops.multiply(this.cast(unit), spreadOver(this.cast(this.scale), x, axis));
  }
}
