// What `tf.image.resize` exports for its other methods and with `antialias`, and warping.

import { resampled } from '../../../../../api/image/filters.js';
import * as ops from '../../../../../lib/ops.js';
import { inDType } from '../../../../../lib/scalars.js';
import type { Converter, Converters } from '../converter.js';
import { warp } from './warp.js';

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

export const resamplingConverters = (): Converters => ({
  ImageProjectiveTransformV3: warp,
  ScaleAndTranslate: scaleAndTranslate,
  ResizeArea: ([images, size], attrs) =>
    attrs.bool('align_corners')
      ? attrs.fail('with align_corners', 'UNSUPPORTED_OP')
      : resampled(images, size, 'area', false),
});
