// TensorFlow 1's resizing, whose grid TensorFlow.js has too. A model works best on the grid that it was trained with.

import type { Value } from '../../graph/dispatch/bind.js';
import { settingInput } from '../../graph/dispatch/integers.js';
import type { Alike, Integers, NameOption, Operand, Result } from '../../graph/operand-types.js';
import { type Resampling, resizeImages } from '../../lib/layers.js';
import * as ops from '../../lib/ops.js';
import { compose } from '../calling/invoke.js';
import { flag, operand } from '../calling/operands.js';

/** Where the samples lie. With neither option, the top left corners meet, and the picture shifts by up to a pixel. */
export interface GridOptions extends NameOption {
  /** The centres of the four corner pixels stay where they are. */
  alignCorners?: boolean;
  /** The outer edges stay where they are, as in `image.resize`. */
  halfPixelCenters?: boolean;
}

/** Resizes a batch of images, or one, to `[height, width]`, as float32. */
export type GridResizeOp = <X extends Operand>(
  images: X,
  size: Integers,
  alignCorners?: boolean | GridOptions,
  halfPixelCenters?: boolean,
) => Result<X, 'float32'>;

function resize<Results>(name: string, method: Resampling['method'], args: readonly unknown[]): Results {
  return compose(
    `compat.v1.image.${name}`,
    'images size; alignCorners halfPixelCenters',
    args,
    (images: unknown, size: unknown, grid: GridOptions) => {
      const x = operand(images);
      const resized = (batch: Value): Value =>
        resizeImages(batch, settingInput('', 'size', size), {
          method,
          alignCorners: flag('alignCorners', grid.alignCorners),
          halfPixelCenters: flag('halfPixelCenters', grid.halfPixelCenters),
        });
      return x.shape?.length === 3 ? ops.squeeze(resized(ops.expandDims(x, 0)), { axes: [0] }) : resized(x);
    },
  );
}

/**
 * Blends the nearest two pixels along each axis.
 * @example tf.compat.v1.image.resizeBilinear(image, [224, 224], { alignCorners: true })
 */
export const resizeBilinear: GridResizeOp = (...args) => resize('resizeBilinear', 'bilinear', args);
/** Blends the nearest four pixels along each axis. */
export const resizeBicubic: GridResizeOp = (...args) => resize('resizeBicubic', 'bicubic', args);
/** Takes the nearest pixel, and keeps the dtype. */
export const resizeNearestNeighbor: <X extends Operand>(
  images: X,
  size: Integers,
  alignCorners?: boolean | GridOptions,
  halfPixelCenters?: boolean,
) => Alike<X> = (...args) => resize('resizeNearestNeighbor', 'nearest', args);
