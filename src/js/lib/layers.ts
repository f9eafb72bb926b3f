// Compositions for the layers of neural networks, shared by the public functions and the importer.
import { bind, type Value } from '../graph/dispatch/bind.js';
import { settingInput } from '../graph/dispatch/integers.js';

/** How windows meet the edges: by name, or as the sizes [top, bottom, left, right]. */
export type WindowPadding = 'VALID' | 'SAME' | readonly number[];

/** The attributes of the convolution and pooling ops that say `padding`. */
export function paddingAttributes(padding: WindowPadding): { padding: string; explicitPadding?: readonly number[] } {
  return typeof padding === 'string' ? { padding } : { padding: 'EXPLICIT', explicitPadding: padding };
}

const permute = (x: Value, order: number[]): Value => bind('transpose', [x, settingInput('transpose', 'perm', order)]);

/** NCHW to NHWC, which is the only layout that the kernels have. */
export const toChannelsLast = (x: Value): Value => permute(x, [0, 2, 3, 1]);
export const toChannelsFirst = (x: Value): Value => permute(x, [0, 3, 1, 2]);

/** Shapes a vector so that it broadcasts along axis 1 of `x`. */
export function alongSecondAxis(vector: Value, x: Value): Value {
  const rank = x.shape?.length;
  if (rank !== undefined) return bind('reshape', [vector, [-1, ...new Array<number>(Math.max(rank - 2, 0)).fill(1)]]);
  const trailing = bind('reshape', [bind('subtract', [bind('rank', [x]), 2]), [1]]);
  return bind('reshape', [vector, bind('concat', [[-1], bind('ones', [trailing], { dtype: 'int32' }), 0])]);
}

export function biasAdd(x: Value, bias: Value, channelsFirst = false): Value {
  return bind('add', [x, channelsFirst ? alongSecondAxis(bias, x) : bias]);
}

/** `x` in `dtype`, with no op if it has that already. */
export const castTo = (x: Value, dtype: Value['dtype']): Value =>
  x.dtype === dtype ? x : bind('cast', [x], { dtype });

export interface ResponseNormalization {
  readonly depthRadius: number;
  readonly bias: number;
  readonly alpha: number;
  readonly beta: number;
}

/** Divides by a power of the sum of the squares of nearby channels. */
export function localResponseNormalization(x: Value, { depthRadius, bias, alpha, beta }: ResponseNormalization): Value {
  const wide = x.dtype === 'float16' || x.dtype === 'bfloat16' ? castTo(x, 'float32') : x;
  const energy = bind('sumNeighbors', [bind('square', [wide])], { radius: depthRadius });
  const base = bind('add', [bind('multiply', [energy, alpha]), bias]);
  const factor = beta === 0.5 ? bind('rsqrt', [base]) : bind('pow', [base, -beta]);
  return castTo(bind('multiply', [wide, factor]), x.dtype);
}

export interface Resampling {
  readonly method: 'nearest' | 'bilinear' | 'bicubic';
  readonly alignCorners?: boolean;
  readonly halfPixelCenters?: boolean;
}

/** Resizes NHWC images to [height, width]. The nearest pixel keeps its dtype; blends are float32. */
export function resizeImages(images: Value, size: unknown, { method, ...grid }: Resampling): Value {
  return method === 'nearest'
    ? bind('resizeNearest', [images, size], grid)
    : bind('resize', [images, size], { method, ...grid });
}
