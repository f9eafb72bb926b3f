// Compositions for the layers of neural networks, shared by the public functions and the importer.

import type { AttributesOf } from '../graph/dispatch/attributes.js';
import type { Arg, Value } from '../graph/dispatch/bind.js';
import { settingInput } from '../graph/dispatch/integers.js';
import * as ops from './ops.js';
import { inDType, widened } from './scalars.js';

/** How windows meet the edges: by name, or as the sizes [top, bottom, left, right]. */
export type WindowPadding = 'VALID' | 'SAME' | readonly number[];

/** The attributes of the convolution and pooling ops that say `padding`. */
export function paddingAttributes(padding: WindowPadding): AttributesOf<'maxPool'> {
  return typeof padding === 'string' ? { padding } : { padding: 'EXPLICIT', explicitPadding: padding };
}

const permute = (x: Value, order: number[]): Value => ops.transpose(x, settingInput('transpose', 'perm', order));

/** NCHW to NHWC, which is the only layout that the kernels have. */
export const toChannelsLast = (x: Value): Value => permute(x, [0, 2, 3, 1]);
export const toChannelsFirst = (x: Value): Value => permute(x, [0, 3, 1, 2]);

/** Shapes a vector so that it broadcasts along axis 1 of `x`. */
export function alongSecondAxis(vector: Value, x: Value): Value {
  const rank = x.shape?.length;
  if (rank !== undefined) return ops.reshape(vector, [-1, ...new Array<number>(Math.max(rank - 2, 0)).fill(1)]);
  const trailing = ops.reshape(ops.subtract(ops.rank(x), 2), [1]);
  return ops.reshape(vector, ops.concat([[-1], ops.ones(trailing, { dtype: 'int32' })], 0));
}

export function biasAdd(x: Value, bias: Value, channelsFirst = false): Value {
  return ops.add(x, channelsFirst ? alongSecondAxis(bias, x) : bias);
}

export interface Statistics {
  readonly mean: Value;
  readonly variance: Value;
  readonly epsilon: Arg;
  readonly scale?: Value;
  readonly offset?: Value;
}

/**
 * `(x - mean) / sqrt(variance + epsilon) * scale + offset`, with statistics that broadcast against `x`. As in TensorFlow,
 * its fused op `centers` first, and `nn.batchNormalization` folds the mean into the offset.
 */
export function normalize(x: Value, { mean, variance, epsilon, scale, offset }: Statistics, centers = false): Value {
  const spread = ops.rsqrt(ops.add(variance, epsilon));
  const gain = scale ? ops.multiply(spread, scale) : spread;
  const scaled = ops.multiply(centers ? ops.subtract(x, mean) : x, inDType(gain, x.dtype));
  const shift = centers ? offset : ops.subtract(offset ?? 0, ops.multiply(mean, gain));
  return shift ? ops.add(scaled, inDType(shift, x.dtype)) : scaled;
}

export interface ResponseNormalization {
  readonly depthRadius: number;
  readonly bias: number;
  readonly alpha: number;
  readonly beta: number;
}

/** Divides by a power of the sum of the squares of nearby channels. */
export function localResponseNormalization(x: Value, { depthRadius, bias, alpha, beta }: ResponseNormalization): Value {
  const wide = widened(x);
  const energy = ops.sumNeighbors(ops.square(wide), { radius: depthRadius });
  const base = ops.add(ops.multiply(energy, alpha), bias);
  const factor = beta === 0.5 ? ops.rsqrt(base) : ops.pow(base, -beta);
  return inDType(ops.multiply(wide, factor), x.dtype);
}

export interface Resampling {
  readonly method: 'nearest' | 'bilinear' | 'bicubic';
  readonly alignCorners?: boolean;
  readonly halfPixelCenters?: boolean;
}

/** Resizes NHWC images to [height, width]. The nearest pixel keeps its dtype; blends are float32. */
export function resizeImages(images: Value, size: Arg, { method, ...grid }: Resampling): Value {
  return method === 'nearest' ? ops.resizeNearest(images, size, grid) : ops.resize(images, size, { method, ...grid });
}
