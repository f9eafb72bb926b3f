import type { Value } from '../../graph/dispatch/bind.js';
import { shapeInput } from '../../graph/dispatch/integers.js';
import type { Alike, Integers, NameOption, Operand } from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { compose } from '../calling/invoke.js';
import { choice, integers, operand, operandsAlike, rankOf, reject } from '../calling/operands.js';
import {
  inKernelOrder,
  type LayoutOptions,
  onImages,
  type Padding,
  readPadding,
  twoSizes,
  type WindowSizes,
} from './windows.js';

/** Options of a convolution. */
export interface ConvolutionOptions extends LayoutOptions {
  /** How far apart the taps of the filter are, 1 by default. */
  dilations?: WindowSizes | null;
}

/** A convolution of images by filters of shape `[height, width, inChannels, outChannels]`. */
export type ConvolutionOp = <X extends Operand, F extends Operand>(
  input: X,
  filters: F,
  strides: WindowSizes,
  padding: Padding,
  options?: ConvolutionOptions,
) => Alike<X | F>;

type Arguments = [input: unknown, filters: unknown, strides: unknown, padding: unknown, options: ConvolutionOptions];

function geometry(strides: unknown, padding: unknown, options: ConvolutionOptions): Record<string, unknown> {
  const dilations = twoSizes('dilations', options.dilations ?? 1, options);
  return { strides: twoSizes('strides', strides, options), dilations, ...readPadding(padding, options) };
}

function convolve([input, filters, strides, padding, options]: Arguments, depthwise = false): Value {
  const [x, weights] = operandsAlike([input, filters], 'float32');
  return onImages(x, options, (images) =>
    ops.conv2d(images, weights, { ...geometry(strides, padding, options), depthwise }),
  );
}

const CONVOLUTION = 'input filters strides padding; dataFormat dilations';

/**
 * Slides filters over images. If the filters have fewer input channels than the images, those are split into groups.
 * @param input - [batch, height, width, channels]
 * @param filters - [height, width, input channels, output channels]
 * @param strides - One step for both axes, or one for each
 * @param padding - `'VALID'` for none, or `'SAME'` to keep the size when the stride is 1
 * @example
 * ```js
 * tf.nn.conv2d(tf.ones([1, 8, 8, 3]), tf.ones([3, 3, 3, 16]), 2, 'SAME').shape; // => [1, 4, 4, 16]
 * ```
 */
export const conv2d: ConvolutionOp = (...args) =>
  compose('nn.conv2d', CONVOLUTION, args, (...given: Arguments) => convolve(given));

/** Slides filters over each channel apart. The last axis of the filters says how many channels each one becomes. */
export const depthwiseConv2d: ConvolutionOp = (...args) =>
  compose('nn.depthwiseConv2d', CONVOLUTION, args, (...given: Arguments) => convolve(given, true));

/** `depthwiseConv2d`, and then `conv2d` with filters of one pixel. */
export const separableConv2d: <X extends Operand, F extends Operand>(
  input: X,
  depthwiseFilter: F,
  pointwiseFilter: Operand,
  strides: WindowSizes,
  padding: Padding,
  options?: ConvolutionOptions,
) => Alike<X | F> = (...args) =>
  compose(
    'nn.separableConv2d',
    'input depthwiseFilter pointwiseFilter strides padding; dataFormat dilations',
    args,
    (
      input: unknown,
      depthwise: unknown,
      pointwise: unknown,
      strides: unknown,
      padding: unknown,
      options: ConvolutionOptions,
    ) => {
      const [x, spatial, mixing] = operandsAlike([input, depthwise, pointwise], 'float32');
      if (mixing.shape?.slice(0, 2).some((size) => (size ?? 1) !== 1))
        reject("pointwiseFilter's shape", '[1, 1, in, out]', mixing.shape);
      return convolve([
        convolve([x, spatial, strides, padding, options], true),
        mixing,
        1,
        'VALID',
        { dataFormat: options.dataFormat },
      ]);
    },
  );

/** Options of `nn.conv1d`. */
export interface Conv1dOptions extends NameOption {
  /** The order of the axes, `'NWC'` by default. */
  dataFormat?: 'NWC' | 'NCW' | null;
  /** How far apart the taps of the filter are, 1 by default. */
  dilations?: WindowSizes | null;
}

/** Slides filters of shape `[width, inChannels, outChannels]` over sequences. */
export const conv1d: <X extends Operand, F extends Operand>(
  input: X,
  filters: F,
  stride: WindowSizes,
  padding: 'SAME' | 'VALID',
  options?: Conv1dOptions,
) => Alike<X | F> = (...args) =>
  compose(
    'nn.conv1d',
    'input filters stride padding; dataFormat dilations',
    args,
    (
      input: unknown,
      filters: unknown,
      stride: unknown,
      padding: unknown,
      { dataFormat = 'NWC', dilations = 1 }: Conv1dOptions,
    ) => {
      const isFirst = choice('dataFormat', dataFormat, ['NWC', 'NCW']) === 'NCW';
      const [x, weights] = operandsAlike([input, filters], 'float32');
      if (weights.shape) rankOf('filters', weights, 3);
      const height = isFirst ? -2 : -3;
      const withHeight = (name: string, value: unknown): number[] => {
        const sizes = integers(name, value, 1);
        if (sizes.length !== 1 && sizes.length !== 3) reject(name, '1 or 3 numbers', value);
        sizes.splice(sizes.length === 1 ? 0 : height + 1, 0, 1);
        return sizes;
      };
      const options = { dataFormat: isFirst ? 'NCHW' : 'NHWC', dilations: withHeight('dilations', dilations) } as const;
      const images = convolve([
        ops.expandDims(x, height),
        ops.expandDims(weights, 0),
        withHeight('stride', stride),
        padding,
        options,
      ]);
      return ops.squeeze(images, { axes: [height] });
    },
  );

/** The transpose of `conv2d`, which scales images up. The filters are `[height, width, outChannels, inChannels]`. */
export const conv2dTranspose: <X extends Operand, F extends Operand>(
  input: X,
  filters: F,
  outputShape: Integers,
  strides: WindowSizes,
  padding?: Padding | (ConvolutionOptions & { padding?: Padding }),
) => Alike<X | F> = (...args) =>
  compose(
    'nn.conv2dTranspose',
    'input filters outputShape strides; padding dataFormat dilations',
    args,
    (
      input: unknown,
      filters: unknown,
      outputShape: unknown,
      strides: unknown,
      options: ConvolutionOptions & { padding?: Padding },
    ) => {
      const [x, weights] = operandsAlike([input, filters], 'float32');
      const given = operand(shapeInput('', outputShape));
      if ((given.shape?.[0] ?? 4) !== 4) reject('outputShape', 'four sizes', outputShape);
      const shape = ops.gather(given, inKernelOrder([0, 1, 2, 3], options), 0);
      const attributes = geometry(strides, options.padding ?? 'SAME', options);
      return onImages(x, options, (images) => ops.conv2dInputGradient(images, weights, shape, attributes));
    },
  );
