// Functions that change the size of an image, [height, width, channels], or of each in a batch.

import type { Value } from '../../graph/dispatch/bind.js';
import { shapeInput } from '../../graph/dispatch/integers.js';
import { couldMatch } from '../../graph/dispatch/known.js';
import { GraphNode } from '../../graph/node.js';
import type {
  Alike,
  DTypeOf,
  Integer,
  Integers,
  NameOption,
  Naming,
  Operand,
  Result,
  UnaryFunction,
} from '../../graph/operand-types.js';
import { resizeImages } from '../../lib/layers.js';
import * as ops from '../../lib/ops.js';
import { inDType, sizeAlong } from '../../lib/scalars.js';
import { compose } from '../calling/invoke.js';
import { choice, flag, integers, operand, quantity, rankOf, reject } from '../calling/operands.js';
import { divide, floor, floorDiv, minimum, multiply, relu, round, subtract } from '../elementwise.js';
import { resampled } from './filters.js';

/** Runs a function of a batch on one image too. It is given the height and width, as an int32 vector. */
function onBatch(image: unknown, run: (images: Value, size: Value) => Value): Value {
  const x = operand(image);
  const isOne = rankOf('the image', x, 3, 4) === 3;
  const images = isOne ? ops.expandDims(x, 0) : x;
  const result = run(images, ops.stack([sizeAlong(images, 1), sizeAlong(images, 2)]));
  return isOne ? ops.squeeze(result, { axes: [0] }) : result;
}

/** A height and a width, as an int32 vector. */
function pair(name: string, value: unknown, least = 1): Value {
  const isComputed = [value].flat().some((size) => size instanceof GraphNode);
  const sizes = inDType(operand(shapeInput('', isComputed ? value : integers(name, value, least))), 'int32');
  return couldMatch(sizes.shape, [2]) ? sizes : reject(name, 'a height and a width', value);
}

const asFloats = (sizes: Value): Value => inDType(sizes, 'float32');
const asSizes = (floats: Value): Value => inDType(floats, 'int32');
const amid = (edge: number, sizes: Value): Value => ops.concat([[edge], sizes, [edge]], 0);

function cropped(images: Value, offset: Value, size: Value): Value {
  return ops.slice(images, amid(0, offset), amid(-1, size));
}

function padded(images: Value, size: Value, offset: Value, target: Value): Value {
  const after = subtract(subtract(target, size), offset);
  return ops.pad(images, 0, ops.stack([amid(0, offset), amid(0, after)], { axis: 1 }));
}

const METHODS = [
  'bilinear',
  'nearest',
  'bicubic',
  'area',
  'lanczos3',
  'lanczos5',
  'gaussian',
  'mitchellcubic',
] as const;

/** How a resized pixel is made from those around it. */
export type ResizeMethod =
  'bilinear' | 'nearest' | 'bicubic' | 'area' | 'lanczos3' | 'lanczos5' | 'gaussian' | 'mitchellcubic';

/** Options of `image.resizeWithPad`. */
export interface ResampleOptions<M extends ResizeMethod = ResizeMethod> extends NameOption {
  /** `'bilinear'` by default. `'nearest'` keeps the dtype, and the others give float32. */
  method?: M;
  /** Averages over all the pixels that a shrunken one covers. */
  antialias?: boolean;
}

/** Options of `image.resize`. */
export interface ResizeOptions<M extends ResizeMethod = ResizeMethod> extends ResampleOptions<M> {
  /** Gives the largest image of the same proportions that fits in `size`. */
  preserveAspectRatio?: boolean;
}

/** What resizing an image of type `X` gives. */
export type Resized<X, M> = Result<X, M extends 'nearest' ? DTypeOf<X> : 'float32'>;

function resized(images: Value, size: Value, options: ResampleOptions): Value {
  const [method, antialias] = [
    choice('method', options.method ?? 'bilinear', METHODS),
    flag('antialias', options.antialias),
  ];
  const hasKernel = method === 'nearest' || (!antialias && (method === 'bilinear' || method === 'bicubic'));
  return hasKernel
    ? resizeImages(images, size, { method, halfPixelCenters: true })
    : resampled(images, size, method, antialias);
}

/**
 * Resizes to `[height, width]`, with the centres of the pixels at halves.
 * @param images - [height, width, channels], or a batch of them
 * @param size - The new [height, width]
 * @example
 * ```js
 * tf.image.resize(tf.zeros([480, 640, 3]), [224, 224]).shape; // => [224, 224, 3]
 * ```
 */
export const resize: <X extends Operand, M extends ResizeMethod = 'bilinear'>(
  images: X,
  size: Integers,
  options?: ResizeOptions<M>,
) => Resized<X, M> = (...args) =>
  compose(
    'image.resize',
    'images size; method preserveAspectRatio antialias',
    args,
    (image: unknown, asked: unknown, options: ResizeOptions) =>
      onBatch(image, (images, size) => {
        const target = pair('size', asked);
        if (!flag('preserveAspectRatio', options.preserveAspectRatio)) return resized(images, target, options);
        const scale = ops.reduceMin(divide(asFloats(target), asFloats(size)));
        return resized(images, asSizes(round(multiply(scale, asFloats(size)))), options);
      }),
  );

/** Resizes to fit the target with the same proportions, and pads both sides with zeros. */
export const resizeWithPad: <X extends Operand, M extends ResizeMethod = 'bilinear'>(
  image: X,
  targetHeight: Integer,
  targetWidth: Integer,
  options?: ResampleOptions<M>,
) => Resized<X, M> = (...args) =>
  compose(
    'image.resizeWithPad',
    'image targetHeight targetWidth; method antialias',
    args,
    (image: unknown, height: unknown, width: unknown, options: ResampleOptions) =>
      onBatch(image, (images, size) => {
        const target = pair('the target', [height, width]);
        const exact = divide(asFloats(size), ops.reduceMax(divide(asFloats(size), asFloats(target))));
        const offset = relu(asSizes(floor(divide(subtract(asFloats(target), exact), 2))));
        return padded(resized(images, asSizes(exact), options), asSizes(exact), offset, target);
      }),
  );

/** Crops or pads with zeros, evenly on both sides, to the target. */
export const resizeWithCropOrPad: <X extends Operand>(
  image: X,
  targetHeight: Integer,
  targetWidth: Integer,
  options?: Naming,
) => Alike<X> = (...args) =>
  compose(
    'image.resizeWithCropOrPad',
    'image targetHeight targetWidth',
    args,
    (image: unknown, height: unknown, width: unknown) =>
      onBatch(image, (images, size) => {
        const target = pair('the target', [height, width]);
        const kept = minimum(size, target);
        const margin = (outer: Value): Value => floorDiv(subtract(outer, kept), 2);
        return padded(cropped(images, margin(size), kept), kept, margin(target), target);
      }),
  );

/** The middle of an image, with the given share of its height and of its width. */
export const centralCrop: <X extends Operand>(image: X, centralFraction: number, options?: Naming) => Alike<X> = (
  ...args
) =>
  compose('image.centralCrop', 'image centralFraction', args, (image: unknown, given: unknown) =>
    onBatch(image, (images, size) => {
      const fraction = quantity('centralFraction', given);
      if (!(fraction > 0 && fraction <= 1)) reject('centralFraction', 'above 0 and at most 1', fraction);
      const exact = inDType(size, 'float64');
      const margin = asSizes(divide(subtract(exact, multiply(exact, fraction)), 2));
      return cropped(images, margin, subtract(size, multiply(margin, 2)));
    }),
  );

/** A function of an image and a rectangle. */
export type BoundingBoxOp = <X extends Operand>(
  image: X,
  offsetHeight: Integer,
  offsetWidth: Integer,
  targetHeight: Integer,
  targetWidth: Integer,
  options?: Naming,
) => Alike<X>;

function withRectangle<Results>(caller: string, args: readonly unknown[], run: typeof padded): Results {
  return compose(caller, 'image offsetHeight offsetWidth targetHeight targetWidth', args, (image: unknown) =>
    onBatch(image, (images, size) =>
      run(images, size, pair('the offset', args.slice(1, 3), 0), pair('the target', args.slice(3, 5))),
    ),
  );
}

/** The rectangle of the target's size whose top left corner is at the offset. */
export const cropToBoundingBox: BoundingBoxOp = (...args) =>
  withRectangle('image.cropToBoundingBox', args, (images, _, offset, target) => cropped(images, offset, target));

/** Places an image at the offset, among zeros of the target's size. */
export const padToBoundingBox: BoundingBoxOp = (...args) => withRectangle('image.padToBoundingBox', args, padded);

function flip<Results>(caller: string, args: readonly unknown[], axis: number): Results {
  return compose(caller, 'image', args, (image: unknown) => {
    const x = operand(image);
    if (x.shape) rankOf('the image', x, 3, 4);
    return ops.reverse(x, [axis]);
  });
}

/** Mirrors along the width. */
export const flipLeftRight: UnaryFunction = (...args) => flip('image.flipLeftRight', args, -2);
/** Mirrors along the height. */
export const flipUpDown: UnaryFunction = (...args) => flip('image.flipUpDown', args, -3);
