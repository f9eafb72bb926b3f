// Layers that add noise in training, and otherwise give their input.

import type { Value } from '../../graph/dispatch/bind.js';
import * as ops from '../../lib/ops.js';
import type { ConfigOf } from '../base/fields.js';
import * as field from '../base/fields.js';
import type { CallOptions, LayerOptions } from '../base/layer-options.js';
import { SeedStream } from '../base/seeds.js';
import { axisIn, channelAxis, rankOf, type Shape, type Size, sizeOf, sizesOf } from '../base/shapes.js';
import { MaskKeeping } from './basic.js';

/** The option of a layer that draws. */
export const SEED = {
  /** By default one is drawn, which follows the global seed. */
  seed: field.seed(),
};

/** A layer that changes its input at random in training. */
export abstract class RandomLayer<F extends typeof SEED> extends MaskKeeping<F> {
  /** @internal */
  override seeds: SeedStream = new SeedStream(this.config.seed as number | null);

  override call(x: Value, { training }: CallOptions): Value {
    return training ? this.perturb(this.cast(x)) : x;
  }

  /** @internal */
  protected abstract perturb(x: Value): Value;
}

const RATE = { rate: field.fraction(), ...SEED };
const DROPOUT = {
  ...RATE,
  /** The shape of the draws: along an axis of size 1, all go or stay together. Null is the input's size. */
  noiseShape: field.optional(field.shape()),
};

const noiseSizes = (x: Value, shape: Shape | null): Size[] =>
  shape?.map((size, axis) => size ?? sizeOf(x, axis - shape.length)) ?? sizesOf(x);

/** In training, zeroes each element with the chance `rate`, and scales up the rest so that the mean is kept. */
export class Dropout extends RandomLayer<typeof DROPOUT> {
  constructor(rate: number, options?: LayerOptions<typeof DROPOUT>) {
    super('Dropout', DROPOUT, options, { rate });
  }

  /** @internal */
  protected perturb(x: Value): Value {
    const { rate, noiseShape } = this.config;
    return rate === 0 ? x : ops.multiply(x, this.seeds.dropout(noiseSizes(x, noiseShape), rate, x.dtype));
  }
}

const SPATIAL = { ...RATE, dataFormat: field.dataFormat() };

abstract class SpatialDropout<F extends typeof RATE> extends RandomLayer<F> {
  /** @internal */
  protected perturb(x: Value): Value {
    const { rate, dataFormat = 'channels_last' } = this.config as Partial<ConfigOf<typeof SPATIAL>>;
    const channels = axisIn(channelAxis(dataFormat), rankOf(x));
    const sizes = sizesOf(x).map((size, axis) => (axis === 0 || axis === channels ? size : 1));
    return ops.multiply(x, this.seeds.dropout(sizes, rate as number, x.dtype));
  }
}

/** `Dropout` of whole channels of a sequence. */
export class SpatialDropout1D extends SpatialDropout<typeof RATE> {
  constructor(rate: number, options?: LayerOptions<typeof RATE>) {
    super('SpatialDropout1D', RATE, options, { rate });
  }
}

/** `Dropout` of whole channels of an image. */
export class SpatialDropout2D extends SpatialDropout<typeof SPATIAL> {
  constructor(rate: number, options?: LayerOptions<typeof SPATIAL>) {
    super('SpatialDropout2D', SPATIAL, options, { rate });
  }
}

/** `Dropout` of whole channels of a volume. */
export class SpatialDropout3D extends SpatialDropout<typeof SPATIAL> {
  constructor(rate: number, options?: LayerOptions<typeof SPATIAL>) {
    super('SpatialDropout3D', SPATIAL, options, { rate });
  }
}

/** What `selu` tends to far below zero. */
const SELU_FLOOR = -1.7580993408473766;

/** A `Dropout` for `selu`, which keeps both the mean and the variance. */
export class AlphaDropout extends RandomLayer<typeof DROPOUT> {
  constructor(rate: number, options?: LayerOptions<typeof DROPOUT>) {
    super('AlphaDropout', DROPOUT, options, { rate });
  }

  /** @internal */
  protected perturb(x: Value): Value {
    const { rate, noiseShape } = this.config;
    const dropped = ops.where(ops.greaterEqual(this.seeds.uniform(noiseSizes(x, noiseShape)), rate), x, SELU_FLOOR);
    return ops.multiply(ops.subtract(dropped, SELU_FLOOR * rate), ((1 - rate) * (1 + rate * SELU_FLOOR ** 2)) ** -0.5);
  }
}

/** In training, multiplies by normal noise with the mean and variance of a `Dropout` of that `rate`. */
export class GaussianDropout extends RandomLayer<typeof RATE> {
  constructor(rate: number, options?: LayerOptions<typeof RATE>) {
    super('GaussianDropout', RATE, options, { rate });
  }

  /** @internal */
  protected perturb(x: Value): Value {
    const { rate } = this.config;
    return ops.multiply(x, this.cast(this.seeds.normal(sizesOf(x), 1, Math.sqrt(rate / (1 - rate)))));
  }
}

const NOISE = { stddev: field.number(), ...SEED };

/** In training, adds normal noise of the deviation `stddev`. */
export class GaussianNoise extends RandomLayer<typeof NOISE> {
  constructor(stddev: number, options?: LayerOptions<typeof NOISE>) {
    super('GaussianNoise', NOISE, options, { stddev });
  }

  /** @internal */
  protected perturb(x: Value): Value {
    return ops.add(x, this.cast(this.seeds.normal(sizesOf(x), 0, this.config.stddev)));
  }
}
