// Functions of the values of pixels.

import { bind, type Value } from '../../graph/dispatch/bind.js';
import type { Asked, NameOption, Naming, Operand, Result, UnaryFunction } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { inDType, sizeAlong } from '../../lib/scalars.js';
import { type DTypeLike, resolveType, type TypeRecord, typeNamed } from '../../runtime/dtypes.js';
import { formatShape, refuse } from '../../runtime/errors.js';
import { compose } from '../calling/invoke.js';
import { flag, operand, reject, requireKind } from '../calling/operands.js';
import { add, divide, floorDiv, maximum, multiply, rsqrt, sqrt, square, subtract } from '../elementwise.js';

/** Options of `image.convertImageDtype`. */
export interface ConvertImageOptions extends NameOption {
  /** Limits values to the range of the dtype, where integers would otherwise wrap. */
  saturate?: boolean;
}

/** Rescales an image between the ranges of two dtypes. @internal */
export function convertRange(x: Value, to: TypeRecord, saturate = false): Value {
  const [from, target] = [requireKind(x, 'float', 'int', 'uint').type.info, to.info];
  if (!/float|int/.test(target.kind)) reject('dtype', 'an integer or a float', to.name);
  const convert = (value: Value): Value => bind(saturate ? 'saturateCast' : 'cast', [value], { dtype: to });
  if (target.kind === 'float' || from === target) {
    return from.kind === target.kind ? inDType(x, to.name) : multiply(inDType(x, to.name), 1 / Number(from.max));
  }
  if (from.kind === 'float') return convert(multiply(x, Number(target.max) + 0.5));
  const [levels, targetLevels] = [BigInt(from.max) + 1n, BigInt(target.max) + 1n];
  return levels > targetLevels
    ? convert(floorDiv(x, levels / targetLevels))
    : multiply(convert(x), targetLevels / levels);
}

/** Casts an image and rescales it: floats run from 0 to 1, and integers from 0 to their greatest value. */
export const convertImageDtype: <X extends Operand, D extends DTypeLike>(
  image: X,
  dtype: D,
  options?: ConvertImageOptions,
) => Result<X, Asked<D>> = (...args) =>
  compose(
    'image.convertImageDtype',
    'image dtype; saturate',
    args,
    (image: unknown, dtype: unknown, { saturate }: ConvertImageOptions) =>
      convertRange(operand(image), resolveType('', dtype), flag('saturate', saturate)),
  );

/** The weights of ITU-R BT.601, as TensorFlow rounds them. */
const LUMA = [0.2989, 0.587, 0.114];

/** One channel of brightness from three of red, green and blue, in the same dtype. */
export const rgbToGrayscale: UnaryFunction = (...args) =>
  compose('image.rgbToGrayscale', 'images', args, (images: unknown) => {
    const x = operand(images);
    if ((x.shape?.at(-1) ?? 3) !== 3) {
      refuse('INVALID_SHAPE', '', `images has shape ${formatShape(x.shape)} but must end in 3 channels`);
    }
    const weighted = multiply(convertRange(x, typeNamed('float32')), LUMA);
    const channels = LUMA.map((_, channel) => ops.gather(weighted, [channel], -1));
    return convertRange(channels.reduce(add), x.type);
  });

/** Shifts and scales each image to a mean of 0 and a variance of 1, as float32. */
export const perImageStandardization: <X extends Operand>(image: X, options?: Naming) => Result<X, 'float32'> = (
  ...args
) =>
  compose('image.perImageStandardization', 'image', args, (image: unknown) => {
    const x = inDType(operand(image), 'float32');
    const axes = [-3, -2, -1];
    const mean = (values: Value): Value => ops.reduceMean(values, axes, { keepDims: true });
    const centred = subtract(x, mean(x));
    // This keeps an image of one colour from being divided by zero.
    const least = rsqrt(inDType(axes.map((axis) => sizeAlong(x, axis)).reduce(multiply), 'float32'));
    return divide(centred, maximum(sqrt(mean(square(centred))), least));
  });
