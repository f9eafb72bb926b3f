// Layers that move elements, and compute none.

import { index } from '../../api/arrays/slicing.js';
import { resize } from '../../api/image/geometry.js';
import { elementCount } from '../../formats/tensor-def.js';
import type { Value } from '../../graph/dispatch/bind.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { formatShape, refuse } from '../../runtime/errors.js';
import type { Field } from '../base/fields.js';
import * as field from '../base/fields.js';
import type { LayerOptions } from '../base/layer-options.js';
import {
  axesBelow,
  channelsLast,
  type DataFormat,
  productOf,
  rankOf,
  requireRank,
  reshaped,
  sizeOf,
  sizesOf,
  withChannelsLast,
} from '../base/shapes.js';
import { StandardLayer } from '../base/standard-layer.js';
import type { WindowSize } from './windows.js';

const FORMAT = {
  /** `'channels_last'` by default. */
  dataFormat: field.dataFormat(),
};

/** Joins all axes but the batch into one. */
export class Flatten extends StandardLayer<typeof FORMAT> {
  constructor(options?: LayerOptions<typeof FORMAT>) {
    super('Flatten', FORMAT, options);
  }

  override call(x: Value): Value {
    const ordered = this.config.dataFormat === 'channels_first' && rankOf(x) > 2 ? channelsLast(x) : x;
    const [batch, ...rest] = sizesOf(ordered);
    return reshaped(ordered, [batch, productOf(rest)]);
  }
}

const RESHAPE = { targetShape: field.list(field.count(-1, -1)) };

/** Gives each sample another shape, in which one size may be -1. */
export class Reshape extends StandardLayer<typeof RESHAPE> {
  constructor(targetShape: readonly number[], options?: LayerOptions) {
    super('Reshape', RESHAPE, options, { targetShape });
  }

  override call(x: Value): Value {
    const [batch, ...rest] = sizesOf(x);
    const { targetShape } = this.config;
    const [total, given] = [productOf(rest), Math.abs(elementCount(targetShape))];
    if (typeof total !== 'number') return reshaped(x, [batch, ...targetShape]);
    const sizes = targetShape.map((size) => (size === -1 ? Math.floor(total / given) : size));
    if (elementCount(sizes) === total) return reshaped(x, [batch, ...sizes]);
    return refuse(
      'INVALID_SHAPE',
      'keras',
      `${formatShape(targetShape)} cannot hold a sample of ${formatShape(x.shape)}`,
      { argument: 'targetShape' },
    );
  }
}

const PERMUTE = { dims: field.list(field.count()) };

/** Puts the axes after the batch, which count from 1, in another order. */
export class Permute extends StandardLayer<typeof PERMUTE> {
  constructor(dims: readonly number[], options?: LayerOptions) {
    super('Permute', PERMUTE, options, { dims });
  }

  override call(x: Value): Value {
    return ops.transpose(x, [0, ...this.config.dims]);
  }
}

const REPEAT = { n: field.count() };

/** Makes each vector a sequence of `n` copies. */
export class RepeatVector extends StandardLayer<typeof REPEAT> {
  constructor(n: number, options?: LayerOptions) {
    super('RepeatVector', REPEAT, options, { n });
  }

  override call(x: Value): Value {
    return ops.tile(ops.expandDims(x, 1), [1, this.config.n, 1]);
  }
}

/** One amount for every edge, one for each axis, or `[before, after]` for each axis. A sequence takes one such pair. */
export type Margins = number | readonly (number | readonly number[])[];

const edges = (fallback: number) => field.list(field.count(fallback, 0), 2);

/** It keeps Python's form, in which the pair of a sequence is not in a list. */
const margins = (rank: number, fallback: number): Field<Margins, number[] | number[][]> =>
  (rank === 1 ? edges(fallback) : field.list(edges(fallback), rank)) as Field<Margins, number[] | number[][]>;

/** A pair for every axis of `x`. */
function pairsFor(x: Value, given: number[] | number[][], dataFormat: DataFormat = 'channels_last'): number[][] {
  const [pairs, none] = [(Array.isArray(given[0]) ? given : [given]) as number[][], [0, 0]];
  requireRank(x.shape, pairs.length + 2);
  return dataFormat === 'channels_first' ? [none, none, ...pairs] : [none, ...pairs, none];
}

const paddingFields = (rank: number) => ({ padding: margins(rank, 1), ...FORMAT });
type PaddingOptions = LayerOptions<ReturnType<typeof paddingFields>>;

abstract class ZeroPadding extends StandardLayer<ReturnType<typeof paddingFields>> {
  override call(x: Value): Value {
    return ops.pad(x, 0, pairsFor(x, this.config.padding, this.config.dataFormat));
  }
}

const croppingFields = (rank: number) =>
  ({ cropping: margins(rank, rank === 2 ? 0 : 1), ...(rank > 1 && FORMAT) }) as {
    cropping: ReturnType<typeof margins>;
  } & typeof FORMAT;
type CroppingOptions = LayerOptions<ReturnType<typeof croppingFields>>;

abstract class Cropping extends StandardLayer<ReturnType<typeof croppingFields>> {
  override call(x: Value): Value {
    const pairs = pairsFor(x, this.config.cropping, this.config.dataFormat);
    return index(x, ...pairs.map(([before, after]) => `${before}:${after > 0 ? -after : ''}`));
  }
}

/** Repeats each element `count` times along an axis. */
export function repeatAlong(x: Value, axis: number, count: number): Value {
  const sizes = sizesOf(x);
  const copies = ops.tile(
    ops.expandDims(x, axis + 1),
    axesBelow(sizes.length + 1).map((i) => (i === axis + 1 ? count : 1)),
  );
  return reshaped(
    copies,
    sizes.map((size, i) => (i === axis ? productOf([size, count]) : size)),
  );
}

const UP_1D = { size: field.count(2) };

/** Repeats each step of a sequence `size` times: 2 by default. */
export class UpSampling1D extends StandardLayer<typeof UP_1D> {
  constructor(size?: number | LayerOptions<typeof UP_1D>, options?: LayerOptions) {
    super('UpSampling1D', UP_1D, options, { size });
  }

  override call(x: Value): Value {
    return repeatAlong(x, 1, this.config.size);
  }
}

const UP_2D = {
  size: field.list(field.count(2), 2),
  ...FORMAT,
  /** `'nearest'` by default. */
  interpolation: field.choice('nearest', 'bilinear', 'bicubic', 'lanczos3', 'lanczos5'),
};

/** Makes an image `size` times as high and wide: 2 by default. */
export class UpSampling2D extends StandardLayer<typeof UP_2D> {
  constructor(size?: WindowSize | LayerOptions<typeof UP_2D>, options?: LayerOptions<typeof UP_2D>) {
    super('UpSampling2D', UP_2D, options, { size });
  }

  override call(x: Value): Value {
    const { size, dataFormat, interpolation } = this.config;
    requireRank(x.shape, 4);
    return withChannelsLast(x, dataFormat, (images) => {
      const target = size.map((factor, axis) => productOf([sizeOf(images, axis + 1), factor]));
      return inDType(resize(images, target as number[], { method: interpolation }), x.dtype);
    });
  }
}

const UP_3D = { size: field.list(field.count(2), 3), ...FORMAT };

/** Repeats each element of a volume `size` times along each axis: 2 by default. */
export class UpSampling3D extends StandardLayer<typeof UP_3D> {
  constructor(size?: WindowSize | LayerOptions<typeof UP_3D>, options?: LayerOptions<typeof UP_3D>) {
    super('UpSampling3D', UP_3D, options, { size });
  }

  override call(x: Value): Value {
    const first = this.config.dataFormat === 'channels_first' ? 2 : 1;
    requireRank(x.shape, 5);
    return this.config.size.reduce((volume, count, i) => repeatAlong(volume, first + i, count), x);
  }
}

/** Puts zeros around a sequence: 1 at each edge by default. */
export class ZeroPadding1D extends ZeroPadding {
  constructor(padding?: Margins | PaddingOptions, options?: PaddingOptions) {
    super('ZeroPadding1D', paddingFields(1), options, { padding });
  }
}

/** Puts zeros around an image: 1 at each edge by default. */
export class ZeroPadding2D extends ZeroPadding {
  constructor(padding?: Margins | PaddingOptions, options?: PaddingOptions) {
    super('ZeroPadding2D', paddingFields(2), options, { padding });
  }
}

/** Puts zeros around a volume: 1 at each edge by default. */
export class ZeroPadding3D extends ZeroPadding {
  constructor(padding?: Margins | PaddingOptions, options?: PaddingOptions) {
    super('ZeroPadding3D', paddingFields(3), options, { padding });
  }
}

/** Cuts the edges off a sequence. */
export class Cropping1D extends Cropping {
  constructor(cropping?: Margins | CroppingOptions, options?: CroppingOptions) {
    super('Cropping1D', croppingFields(1), options, { cropping });
  }
}

/** Cuts the edges off an image. */
export class Cropping2D extends Cropping {
  constructor(cropping?: Margins | CroppingOptions, options?: CroppingOptions) {
    super('Cropping2D', croppingFields(2), options, { cropping });
  }
}

/** Cuts the edges off a volume. */
export class Cropping3D extends Cropping {
  constructor(cropping?: Margins | CroppingOptions, options?: CroppingOptions) {
    super('Cropping3D', croppingFields(3), options, { cropping });
  }
}
