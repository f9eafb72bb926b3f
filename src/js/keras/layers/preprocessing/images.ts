import { resize } from '../../../api/image/geometry.js';
import type { Arg, Value } from '../../../graph/dispatch/bind.js';
import * as ops from '../../../lib/ops.js';
import { inDType } from '../../../lib/scalars.js';
import * as field from '../../base/fields.js';
import type { LayerOptions } from '../../base/layer-options.js';
import { type DataFormat, rankOf, requireRank, sizeOf, withChannelsLast } from '../../base/shapes.js';
import { StandardLayer } from '../../base/standard-layer.js';

/** Runs a function of a batch of images with their channels last, on a batch or one image of either layout. */
export function onImageBatch(x: Value, format: DataFormat, run: (images: Value) => Value): Value {
  if (rankOf(x) === 3) return ops.squeeze(onImageBatch(ops.expandDims(x, 0), format, run), { axes: [0] });
  requireRank(x.shape, 4);
  return withChannelsLast(x, format, run);
}

const extentOf = (images: Value): Value => ops.stack([sizeOf(images, 1), sizeOf(images, 2)]);
const amid = (edge: number, sizes: Arg): Value => ops.concat([[edge], sizes, [edge]], 0);

/** Each side as long as the other one would make it, in the proportions of `target`. */
function proportional(images: Value, target: readonly number[]): Value {
  const stretched = inDType(ops.multiply(ops.reverse(extentOf(images), [0]), target), 'float32');
  return inDType(ops.divide(stretched, [target[1], target[0]]), 'int32');
}

const cropCenter = (images: Value, size: Arg): Value =>
  ops.slice(images, amid(0, ops.floorDiv(ops.subtract(extentOf(images), size), 2)), amid(-1, size));

const cropToProportions = (images: Value, target: readonly number[]): Value =>
  cropCenter(images, ops.maximum(ops.minimum(extentOf(images), proportional(images, target)), 1));

function padToProportions(images: Value, target: readonly number[], fill: number): Value {
  const margins = amid(0, ops.floorDiv(ops.relu(ops.subtract(proportional(images, target), extentOf(images))), 2));
  return ops.pad(images, fill, ops.stack([margins, margins], { axis: 1 }));
}

const SIZE = { height: field.count(), width: field.count(), dataFormat: field.dataFormat() };

/** What a computed crop leaves unknown of its shape. */
const sized = (result: Value, images: Value, target: readonly number[]): Value =>
  ops.ensureShape(result, { shape: [images.shape?.[0] ?? -1, ...target, images.shape?.[3] ?? -1] });

const RESIZING = {
  ...SIZE,
  /** `'bilinear'` by default. */
  interpolation: field.choice(
    'bilinear',
    'nearest',
    'bicubic',
    'area',
    'lanczos3',
    'lanczos5',
    'gaussian',
    'mitchellcubic',
  ),
  /** Cuts off the edges that would otherwise be squeezed. */
  cropToAspectRatio: field.flag(),
  /** Adds edges of `fillValue` in place of stretching. */
  padToAspectRatio: field.flag(),
  fillMode: field.choice('constant'),
  fillValue: field.number(0),
  /** Averages over all the pixels that a shrunken one covers. */
  antialias: field.flag(),
};

/** Resizes images to `height` by `width`. */
export class Resizing extends StandardLayer<typeof RESIZING> {
  constructor(height: number, width: number, options?: LayerOptions<typeof RESIZING>) {
    super('Resizing', RESIZING, options, { height, width });
  }

  override call(x: Value): Value {
    const { height, width, dataFormat, interpolation, cropToAspectRatio, padToAspectRatio, fillValue, antialias } =
      this.config;
    const target = [height, width];
    return onImageBatch(this.cast(x), dataFormat, (images) => {
      const padded = padToAspectRatio ? padToProportions(images, target, fillValue) : images;
      const fitted = cropToAspectRatio ? cropToProportions(images, target) : padded;
      return sized(this.cast(resize(fitted, target, { method: interpolation, antialias })), images, target);
    });
  }
}

/** The middle `height` by `width` pixels of images. Smaller ones are cropped to those proportions and resized. */
export class CenterCrop extends StandardLayer<typeof SIZE> {
  constructor(height: number, width: number, options?: LayerOptions<typeof SIZE>) {
    super('CenterCrop', SIZE, options, { height, width });
  }

  override call(x: Value): Value {
    const target = [this.config.height, this.config.width];
    return onImageBatch(this.cast(x), this.config.dataFormat, (images) => {
      const isSmaller = target.some((size, i) => (images.shape?.[i + 1] ?? size) < size);
      const cropped = isSmaller
        ? this.cast(resize(cropToProportions(images, target), target))
        : cropCenter(images, target);
      return sized(cropped, images, target);
    });
  }
}
