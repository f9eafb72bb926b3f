// Python's ways of saying how a window moves over images, read into the one form that the ops take.

import type { Value } from '../../graph/dispatch/bind.js';
import type { NameOption } from '../../graph/operand-types.js';
import { paddingAttributes, toChannelsFirst, toChannelsLast } from '../../lib/layers.js';
import * as ops from '../../lib/ops.js';
import { choice, integers, reject } from '../calling/operands.js';

/** One size for both axes, `[height, width]`, or a size for each of the four axes. */
export type WindowSizes = number | readonly number[];

/** `'SAME'` pads so that the output is the input over the stride. Or give `[before, after]` for each of the four axes. */
export type Padding = 'SAME' | 'VALID' | readonly (readonly number[])[];

/** The option of a function of batches of images. */
export interface LayoutOptions extends NameOption {
  /** The order of the axes, `'NHWC'` by default. */
  dataFormat?: 'NHWC' | 'NCHW' | null;
}

export function isChannelsFirst({ dataFormat = 'NHWC' }: LayoutOptions): boolean {
  return choice('dataFormat', dataFormat, ['NHWC', 'NCHW']) === 'NCHW';
}

/** The entries for the batch, the height, the width and the channels. */
export const inKernelOrder = <T>([n, a, b, c]: readonly T[], layout: LayoutOptions): T[] =>
  isChannelsFirst(layout) ? [n, b, c, a] : [n, a, b, c];

export function fourSizes(name: string, value: unknown, layout: LayoutOptions): number[] {
  const sizes = integers(name, value, 1);
  if (sizes.length === 4) return inKernelOrder(sizes, layout);
  return sizes.length === 1 || sizes.length === 2
    ? [1, sizes[0], sizes.at(-1) as number, 1]
    : reject(name, '1, 2 or 4 numbers', value);
}

export function twoSizes(name: string, value: unknown, layout: LayoutOptions): number[] {
  const [batch, height, width, channels] = fourSizes(name, value, layout);
  return batch === 1 && channels === 1 ? [height, width] : reject(name, '1 along the batch and the channels', value);
}

export function namedPadding(padding: unknown): 'SAME' | 'VALID' {
  return choice('padding', typeof padding === 'string' ? padding.toUpperCase() : padding, ['SAME', 'VALID']);
}

export function readPadding(padding: unknown, layout: LayoutOptions): ReturnType<typeof paddingAttributes> {
  if (!Array.isArray(padding)) return paddingAttributes(namedPadding(padding));
  const pairs = padding.map((pair) => integers('padding', pair, 0));
  const [batch, rows, columns, channels] = inKernelOrder(pairs, layout);
  if (pairs.length !== 4 || pairs.some(({ length }) => length !== 2) || [...batch, ...channels].some(Boolean)) {
    reject('padding', 'four pairs, with zeros for the batch and the channels', padding);
  }
  return paddingAttributes([...rows, ...columns]);
}

/** Runs a function of NHWC images on images of either layout, with any number of batch axes. */
export function onImages(x: Value, layout: LayoutOptions, run: (images: Value) => Value): Value {
  const inLayout = (images: Value): Value =>
    isChannelsFirst(layout) ? toChannelsFirst(run(toChannelsLast(images))) : run(images);
  const batchAxes = (x.shape?.length ?? 4) - 3;
  if (batchAxes <= 1) return inLayout(x);
  const sizes = (of: Value, begin: number, count: number): Value => ops.slice(ops.shape(of), [begin], [count]);
  const result = inLayout(ops.reshape(x, ops.concat([[-1], sizes(x, batchAxes, 3)], 0)));
  return ops.reshape(result, ops.concat([sizes(x, 0, batchAxes), sizes(result, 1, 3)], 0));
}
