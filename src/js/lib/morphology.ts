// What is made of grey-scale dilation.
import type { AttributesOf } from '../graph/dispatch/attributes.js';
import type { Value } from '../graph/dispatch/bind.js';
import type { DType } from '../runtime/dtypes.js';
import * as ops from './ops.js';
import { inDType, sizeAlong } from './scalars.js';
import type { NamedPadding } from './windows.js';

export interface ArgMaxPooling {
  readonly strides: readonly number[];
  readonly padding: NamedPadding;
  /** Whether a position counts from the start of the batch, or of its own image. */
  readonly includesBatch: boolean;
  readonly dtype: DType;
}

/** The greatest of each window of NHWC images, and the flat position of the first element that has it. */
export function maxPoolWithArgMax(x: Value, window: readonly number[], pooling: ArgMaxPooling): Value[] {
  const { strides, padding, includesBatch, dtype } = pooling;
  const flat = ops.zeros([...window, sizeAlong(x, 3)], { dtype: x.type });
  const [places] = ops.dilation2dArgMax(x, flat, { strides, padding });
  const imageSize = ops.reduceProd(ops.slice(ops.shape(x, { dtype: 'int64' }), [1], [3]));
  const positions = includesBatch ? places : ops.floorMod(places, ops.maximum(imageSize, 1));
  return [ops.gather(ops.reshape(x, [-1]), places, 0), inDType(positions, dtype)];
}

/** The least difference of a pixel and the mirrored filter, which is the dual of dilation. */
export function erosion(x: Value, filter: Value, attributes: AttributesOf<'dilation2d'>): Value {
  return ops.negative(ops.dilation2d(ops.negative(x), ops.reverse(filter, [0, 1]), attributes));
}
