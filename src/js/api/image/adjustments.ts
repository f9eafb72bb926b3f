// Hue, saturation, contrast and brightness. An image of integers is adjusted as floats from 0 to 1, and clipped.

import type { Value } from '../../graph/dispatch/bind.js';
import type { Alike, Naming, Operand, UnaryFunction } from '../../graph/operand-types.js';
import * as color from '../../lib/color.js';
import * as ops from '../../lib/ops.js';
import { inDType } from '../../lib/scalars.js';
import { typeNamed } from '../../runtime/dtypes.js';
import { compose } from '../calling/invoke.js';
import { floatOperand, operand, requireKind } from '../calling/operands.js';
import { convertRange } from './color.js';

/** Changes images by one number. */
export type AdjustmentOp = <X extends Operand>(image: X, amount: Operand, options?: Naming) => Alike<X>;

function adjust<Results>(
  name: string,
  amountName: string,
  change: typeof color.adjustHue,
  args: readonly unknown[],
): Results {
  return compose(`image.${name}`, `image ${amountName}`, args, (image: unknown, amount: unknown): Value => {
    const x = operand(image);
    const floats = x.type.info.kind === 'float' ? x : convertRange(x, typeNamed('float32'));
    return convertRange(change(floats, operand(amount, 'float32')), x.type, true);
  });
}

/** Turns the hue of RGB images by `delta`, a share of the circle from -1 to 1. */
export const adjustHue: AdjustmentOp = (...args) => adjust('adjustHue', 'delta', color.adjustHue, args);
/** Multiplies the saturation of RGB images. */
export const adjustSaturation: AdjustmentOp = (...args) =>
  adjust('adjustSaturation', 'saturationFactor', color.adjustSaturation, args);
/** Multiplies each pixel's distance from the mean of its channel. */
export const adjustContrast: AdjustmentOp = (...args) =>
  adjust('adjustContrast', 'contrastFactor', color.adjustContrast, args);
/** Adds `delta`, where 1 is the whole range from black to white. */
export const adjustBrightness: AdjustmentOp = (...args) =>
  adjust('adjustBrightness', 'delta', (x, delta) => ops.add(x, inDType(delta, x.dtype)), args);

/** Red, green and blue to hue, saturation and value, all of them floats from 0 to 1. */
export const rgbToHsv: UnaryFunction = (...args) =>
  compose('image.rgbToHsv', 'images', args, (images: unknown) =>
    color.rgbToHsv(requireKind(floatOperand(images), 'float')),
  );
/** The inverse of `rgbToHsv`. */
export const hsvToRgb: UnaryFunction = (...args) =>
  compose('image.hsvToRgb', 'images', args, (images: unknown) =>
    color.hsvToRgb(requireKind(floatOperand(images), 'float')),
  );
