import type { Alike, NameOption, Operand, Result } from '../../graph/operand-types.js';
import * as morphology from '../../lib/morphology.js';
import * as ops from '../../lib/ops.js';
import * as windows from '../../lib/windows.js';
import type { DTypeLike } from '../../runtime/data-type.js';
import { compose } from '../calling/invoke.js';
import { choice, dtypeOr, flag, floatOperand, operand, operandsAlike } from '../calling/operands.js';
import { namedPadding, onImages, twoSizes, type WindowSizes } from './windows.js';

/** Works on each channel of images apart, with filters of shape `[height, width, channels]`. */
export type MorphologyOp = <X extends Operand, F extends Operand>(
  input: X,
  filters: F,
  strides: WindowSizes,
  padding: windows.NamedPadding,
  dataFormat: 'NHWC' | 'NCHW',
  dilations: WindowSizes,
  options?: NameOption,
) => Alike<X | F>;

function morph<Results>(caller: string, apply: typeof morphology.erosion, args: readonly unknown[]): Results {
  return compose(
    caller,
    'input filters strides padding dataFormat dilations',
    args,
    (input: unknown, filters: unknown, strides: unknown, padding: unknown, dataFormat: 'NHWC', dilations: unknown) => {
      const [[x, filter], layout] = [operandsAlike([input, filters], 'float32'), { dataFormat }];
      const steps = {
        strides: twoSizes('strides', strides, layout),
        dilations: twoSizes('dilations', dilations, layout),
      };
      return onImages(x, layout, (images) => apply(images, filter, { ...steps, padding: namedPadding(padding) }));
    },
  );
}

/** The greatest sum of a pixel and the filter, in each window. A filter of zeros grows the bright regions. */
export const dilation2d: MorphologyOp = (...args) => morph('nn.dilation2d', ops.dilation2d, args);
/** The least difference of a pixel and the mirrored filter, in each window. A filter of zeros shrinks the bright regions. */
export const erosion2d: MorphologyOp = (...args) => morph('nn.erosion2d', morphology.erosion, args);

/** Options of `nn.maxPoolWithArgmax`. */
export interface ArgmaxPoolOptions extends NameOption {
  /** Only channels last. */
  dataFormat?: 'NHWC';
  /** Of the positions: int64 by default, or int32. */
  outputDtype?: DTypeLike;
  /** Counts positions from the start of the batch, and not of each image. */
  includeBatchInIndex?: boolean;
}

/** The greatest of each window, and its position `(y * width + x) * channels + channel`. */
export const maxPoolWithArgmax: <X extends Operand>(
  input: X,
  ksize: WindowSizes,
  strides: WindowSizes,
  padding: windows.NamedPadding,
  options?: ArgmaxPoolOptions,
) => { output: Alike<X>; argmax: Result<X> } = (...args) =>
  compose(
    'nn.maxPoolWithArgmax',
    'input ksize strides padding; dataFormat outputDtype includeBatchInIndex',
    args,
    (input: unknown, ksize: unknown, strides: unknown, padding: unknown, options: ArgmaxPoolOptions) => {
      choice('dataFormat', options.dataFormat ?? 'NHWC', ['NHWC']);
      const [output, argmax] = morphology.maxPoolWithArgMax(floatOperand(input), twoSizes('ksize', ksize, {}), {
        strides: twoSizes('strides', strides, {}),
        padding: namedPadding(padding),
        includesBatch: flag('includeBatchInIndex', options.includeBatchInIndex),
        dtype: choice('outputDtype', dtypeOr(options.outputDtype, 'int64'), ['int32', 'int64']),
      });
      return { output, argmax };
    },
  );

/** Each window of `sizes` becomes the channels of one pixel. `rates` is how far apart a window's pixels are. */
export const extractPatches: <X extends Operand>(
  images: X,
  sizes: WindowSizes,
  strides: WindowSizes,
  rates: WindowSizes,
  padding: windows.NamedPadding,
  options?: NameOption,
) => Alike<X> = (...args) =>
  compose(
    'image.extractPatches',
    'images sizes strides rates padding',
    args,
    (images: unknown, sizes: unknown, strides: unknown, rates: unknown, padding: unknown) => {
      const [size, stride, rate] = Object.entries({ sizes, strides, rates }).map(([name, value]) =>
        twoSizes(name, value, {}),
      );
      return windows.extractPatches(
        operand(images),
        [0, 1].map((i) => ({ size: size[i], stride: stride[i], rate: rate[i], padding: namedPadding(padding) })),
      );
    },
  );
