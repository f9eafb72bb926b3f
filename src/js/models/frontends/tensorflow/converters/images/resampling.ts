// What `tf.image.resize` exports for its other methods and with `antialias`, and warping.

import { resampled } from '../../../../../api/image/filters.js';
import * as ops from '../../../../../lib/ops.js';
import { inDType } from '../../../../../lib/scalars.js';
import { type Warping, warp } from '../../../../../lib/warp.js';
import type { Converter, Converters } from '../converter.js';

const RENAMED: Record<string, string> = { triangle: 'bilinear', keyscubic: 'bicubic' };

const scaleAndTranslate: Converter = ([images, size, scale, translation], attrs) => {
  const kernel = attrs.text('kernel_type');
  if (!/^(triangle|(keys|mitchell)cubic|lanczos[35]|gaussian)$/.test(kernel))
    attrs.fail(`with the kernel ${kernel}`, 'UNSUPPORTED_OP');
  const before = inDType(ops.slice(ops.shape(images), [1], [2]), 'float32');
  const excess = ops.abs(ops.subtract(ops.multiply(before, scale), inDType(size, 'float32')));
  const fills = ops.logicalAnd(ops.less(excess, 1e-3), ops.equal(translation, 0));
  const checked = ops.assert(fills, 'ScaleAndTranslate is supported only for resizing whole images');
  return resampled(images, ops.where(checked, size, size), RENAMED[kernel] ?? kernel, attrs.bool('antialias'));
};

const projectiveTransform: Converter = ([images, transforms, size, fill], attrs) => {
  const [mode, interpolation] = [attrs.text('fill_mode'), attrs.text('interpolation')];
  if (!/^(CONSTANT|REFLECT|WRAP|NEAREST) (NEAREST|BILINEAR)$/.test(`${mode} ${interpolation}`)) {
    attrs.fail(`it cannot fill by ${mode} and interpolate by ${interpolation}`);
  }
  return warp(images, transforms, size, fill, { mode, interpolation } as Warping);
};

export const resamplingConverters = (): Converters => ({
  ImageProjectiveTransformV3: projectiveTransform,
  ScaleAndTranslate: scaleAndTranslate,
  ResizeArea: ([images, size], attrs) =>
    attrs.bool('align_corners')
      ? attrs.fail('with align_corners', 'UNSUPPORTED_OP')
      : resampled(images, size, 'area', false),
});
