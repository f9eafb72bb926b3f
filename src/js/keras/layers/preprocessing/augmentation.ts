// Layers that change each image at random in training, and otherwise give their input.

import type { Arg, Value } from '../../../graph/dispatch/bind.js';
import * as ops from '../../../lib/ops.js';
import { inDType } from '../../../lib/scalars.js';
import { type Warping, warp } from '../../../lib/warp.js';
import type { ConfigOf, Field, OptionsOf } from '../../base/fields.js';
import * as field from '../../base/fields.js';
import type { CallOptions, LayerOptions } from '../../base/layer-options.js';
import { meanOver } from '../../base/math.js';
import { type DataFormat, reshaped, sizeOf, sizesOf } from '../../base/shapes.js';
import { RandomLayer, SEED } from '../noise.js';
import { onImageBatch } from './images.js';

const IMAGES = { dataFormat: field.dataFormat(), ...SEED };

abstract class Augmentation<F extends typeof IMAGES> extends RandomLayer<F> {
  override call(x: Value, options: CallOptions): Value {
    return super.call(this.cast(x), options);
  }

  /** @internal */
  protected perturb(x: Value): Value {
    return this.cast(
      onImageBatch(inDType(x, 'float32'), this.config.dataFormat as DataFormat, (images) => this.augment(images)),
    );
  }

  /** One number for each image, which broadcasts against it. @internal */
  protected draw(images: Value, [low, high]: readonly number[]): Value {
    return this.seeds.uniform([sizeOf(images, 0), 1, 1, 1], low, high);
  }

  /** @internal */
  protected abstract augment(images: Value): Value;
}

/** `[low, high]`, or one number that stands for the range from its negative to it. */
export type Factor = number | readonly number[];

const factor = (): Field<Factor, number[]> => (value, reject) =>
  typeof value === 'number' ? [-Math.abs(value), Math.abs(value)] : field.list(field.number(), 2)(value, reject);

const FLIP = { mode: field.choice('horizontal_and_vertical', 'horizontal', 'vertical'), ...IMAGES };

/** Mirrors half of the images, each way that `mode` names: both by default. */
export class RandomFlip extends Augmentation<typeof FLIP> {
  constructor(mode?: OptionsOf<typeof FLIP>['mode'] | LayerOptions<typeof FLIP>, options?: LayerOptions<typeof FLIP>) {
    super('RandomFlip', FLIP, options, { mode });
  }

  /** @internal */
  protected augment(images: Value): Value {
    const axes = { horizontal: [2], vertical: [1], horizontal_and_vertical: [2, 1] }[this.config.mode];
    return axes.reduce((x, axis) => ops.where(ops.less(this.draw(x, [0, 1]), 0.5), ops.reverse(x, [axis]), x), images);
  }
}

const WARP = {
  /** What lies outside the image: `'reflect'` by default. */
  fillMode: field.choice('reflect', 'constant', 'wrap', 'nearest'),
  /** For the fill mode `'constant'`. */
  fillValue: field.number(0),
  /** `'bilinear'` by default. */
  interpolation: field.choice('bilinear', 'nearest'),
  ...IMAGES,
};

/**
 * Each pixel comes from `matrix` times its place from the center, plus `shift`. The matrix is in row-major order, and
 * both have x before y.
 */
function warped(images: Value, matrix: readonly Arg[], shift: readonly Arg[], config: ConfigOf<typeof WARP>): Value {
  const [height, width] = [sizeOf(images, 1), sizeOf(images, 2)];
  const center = [width, height].map((size) => ops.divide(ops.subtract(inDType(ops.identity(size), 'float32'), 1), 2));
  const rows = [0, 1].flatMap((axis) => {
    const [a, b] = matrix.slice(2 * axis);
    const moved = ops.add(ops.multiply(a, center[0]), ops.multiply(b, center[1]));
    return [a, b, ops.add(ops.subtract(center[axis], moved), shift[axis])];
  });
  const zeros = ops.zeros([sizeOf(images, 0), 1, 1, 1], { dtype: 'float32' });
  const transforms = ops.reshape(
    ops.concat(
      [...rows, 0, 0].map((term) => ops.add(zeros, term)),
      -1,
    ),
    [-1, 8],
  );
  const settings = {
    mode: config.fillMode.toUpperCase(),
    interpolation: config.interpolation.toUpperCase(),
  } as Warping;
  const result = warp(images, transforms, ops.stack([height, width]), ops.identity(config.fillValue), settings);
  return reshaped(result, sizesOf(images));
}

const ROTATION = { factor: factor(), ...WARP };

/** Turns each image counterclockwise by a share of a full turn, within `factor`. */
export class RandomRotation extends Augmentation<typeof ROTATION> {
  constructor(factor: Factor, options?: LayerOptions<typeof ROTATION>) {
    super('RandomRotation', ROTATION, options, { factor });
  }

  /** @internal */
  protected augment(images: Value): Value {
    const angle = ops.multiply(this.draw(images, this.config.factor), 2 * Math.PI);
    const [cos, sin] = [ops.cos(angle), ops.sin(angle)];
    return warped(images, [cos, ops.negative(sin), sin, cos], [0, 0], this.config);
  }
}

const ZOOM = {
  heightFactor: factor(),
  /** By default the proportions are kept. */
  widthFactor: field.optional(factor()),
  ...WARP,
};

/** Zooms each image out by a share within `heightFactor`, or in where that is negative. */
export class RandomZoom extends Augmentation<typeof ZOOM> {
  constructor(heightFactor: Factor, options?: LayerOptions<typeof ZOOM>) {
    super('RandomZoom', ZOOM, options, { heightFactor });
  }

  /** @internal */
  protected augment(images: Value): Value {
    const { heightFactor, widthFactor } = this.config;
    const down = ops.add(this.draw(images, heightFactor), 1);
    const across = widthFactor ? ops.add(this.draw(images, widthFactor), 1) : down;
    return warped(images, [across, 0, 0, down], [0, 0], this.config);
  }
}

const TRANSLATION = { heightFactor: factor(), widthFactor: factor(), ...WARP };

/** Moves each image down and right, by shares of its height and width within the factors. */
export class RandomTranslation extends Augmentation<typeof TRANSLATION> {
  constructor(heightFactor: Factor, widthFactor: Factor, options?: LayerOptions<typeof TRANSLATION>) {
    super('RandomTranslation', TRANSLATION, options, { heightFactor, widthFactor });
  }

  /** @internal */
  protected augment(images: Value): Value {
    const shift = [this.config.widthFactor, this.config.heightFactor].map((range, i) =>
      ops.multiply(ops.negative(this.draw(images, range)), inDType(ops.identity(sizeOf(images, 2 - i)), 'float32')),
    );
    return warped(images, [1, 0, 0, 1], shift, this.config);
  }
}

const COLOR = {
  /** What the pixels are held within: `[0, 255]` by default. */
  valueRange: ((value, reject) => field.list(field.number(), 2)(value ?? [0, 255], reject)) as Field<
    readonly number[],
    number[]
  >,
  ...IMAGES,
};

const BRIGHTNESS = { factor: factor(), ...COLOR };

/** Adds to each image a share of the range of values, within `factor`. */
export class RandomBrightness extends Augmentation<typeof BRIGHTNESS> {
  constructor(factor: Factor, options?: LayerOptions<typeof BRIGHTNESS>) {
    super('RandomBrightness', BRIGHTNESS, options, { factor });
  }

  /** @internal */
  protected augment(images: Value): Value {
    const [low, high] = this.config.valueRange;
    return ops.clipByValue(ops.add(images, ops.multiply(this.draw(images, this.config.factor), high - low)), low, high);
  }
}

const CONTRAST = {
  /** As in Keras 3, one number only raises the contrast. */
  factor: ((value, reject) => factor()(typeof value === 'number' ? [0, value] : value, reject)) as ReturnType<
    typeof factor
  >,
  ...COLOR,
};

/** Multiplies each channel's distances from its mean, by from `1 - factor[0]` to `1 + factor[1]`. */
export class RandomContrast extends Augmentation<typeof CONTRAST> {
  constructor(factor: Factor, options?: LayerOptions<typeof CONTRAST>) {
    super('RandomContrast', CONTRAST, options, { factor });
  }

  /** @internal */
  protected augment(images: Value): Value {
    const [[lower, raise], [low, high]] = [this.config.factor, this.config.valueRange];
    const mean = meanOver(images, [1, 2]);
    const gain = this.draw(images, [1 - lower, 1 + raise]);
    return ops.clipByValue(ops.add(ops.multiply(ops.subtract(images, mean), gain), mean), low, high);
  }
}
