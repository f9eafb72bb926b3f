// Small values and precisions, which compositions need whether or not a shape is known.

import type { Arg, Value } from '../graph/dispatch/bind.js';
import { readInput } from '../graph/dispatch/inputs.js';
import { type DType, typeNamed } from '../runtime/dtypes.js';
import * as ops from './ops.js';

/** Plain numbers as an input of the given dtype, with no rounding on the way. */
export function numbersAs(value: number | bigint | readonly number[], dtype: DType): Arg {
  return readInput('constant', value, typeNamed(dtype));
}

/** The size of an axis, as an int32 scalar. A negative axis counts from the last. */
export function sizeAlong(x: Value, axis: number): Value {
  const index = axis < 0 ? ops.add(ops.rank(x), axis) : axis;
  return ops.gather(ops.shape(x), index, 0);
}

/** 0, 1, 2 and so on below `count`. */
export function countUpTo(count: Value | number, dtype: DType = 'int32'): Value {
  return inDType(ops.range(0, count, 1), dtype);
}

/** A cast, unless there is nothing to do. */
export function inDType(x: Value, dtype: DType): Value {
  return x.dtype === dtype ? x : ops.cast(x, { dtype });
}

/** 16-bit floats as float32, so that a composition rounds only once. */
export function widened(x: Value): Value {
  return x.dtype === 'float16' || x.dtype === 'bfloat16' ? inDType(x, 'float32') : x;
}

/** `value`, with the gradient that `surrogate` would have. The surrogate must be finite. */
export function withGradientOf(value: Value, surrogate: Value): Value {
  const nothing = ops.subtract(surrogate, ops.stopGradient(surrogate));
  return ops.add(value, nothing);
}
