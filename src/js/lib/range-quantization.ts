// TensorFlow's quantization by a range, in its three modes. Each step is in float32, in its kernels' order.
import type { Value } from '../graph/dispatch/bind.js';
import { type DType, dtypeInfo } from '../runtime/dtypes.js';
import { refuse } from '../runtime/errors.js';
import { minus, over, plus, times, where } from './algebra.js';
import * as ops from './ops.js';
import { inDType } from './scalars.js';

export const RANGE_MODES = ['MIN_COMBINED', 'MIN_FIRST', 'SCALED'] as const;

export interface RangeOptions {
  readonly mode: (typeof RANGE_MODES)[number];
  /** Leaves out the lowest code, in the mode SCALED. */
  readonly narrowRange: boolean;
  /** The axis along which the range is a vector, or -1. */
  readonly axis: number;
}

const roundAway = (x: Value): Value => {
  const whole = ops.truncateDiv(x, 1);
  return where(ops.less(ops.abs(minus(x, whole)), 0.5), whole, plus(whole, ops.sign(x)));
};

/** Shapes a vector so that it broadcasts along an axis of `x`. A range for the whole tensor becomes a scalar. */
function along(range: Value, x: Value, axis: number): Value {
  if (axis < 0) return ops.reshape(range, new Int32Array());
  return ops.reshape(range, ops.concat([[-1], ops.ones([minus(ops.rank(x), axis + 1)], { dtype: 'int32' })], 0));
}

function codeRange(dtype: DType): [lowest: number, highest: number] {
  if (!/^q?u?int(8|16|32)$/.test(dtype))
    refuse('INVALID_DTYPE', '', `the codes must be integers of 8, 16 or 32 bits, not ${dtype}`);
  const { min, max } = dtypeInfo(dtype);
  return [Number(min), Number(max)];
}

export function dequantizeRange(
  codes: Value,
  min: Value,
  max: Value,
  { mode, narrowRange, axis }: RangeOptions,
): Value {
  const [lowest, highest] = codeRange(codes.dtype);
  const [x, low, high] = [inDType(codes, 'float32'), along(min, codes, axis), along(max, codes, axis)];
  if (mode === 'SCALED') {
    return times(
      x,
      lowest === 0 ? over(high, highest) : ops.maximum(over(low, lowest + Number(narrowRange)), over(high, highest)),
    );
  }
  const step = over(minus(high, low), highest - lowest);
  if (mode === 'MIN_COMBINED') return plus(times(minus(x, lowest), step), low);
  const onGrid = where(ops.equal(low, high), low, times(roundAway(over(low, step)), step));
  return plus(minus(onGrid, times(step, lowest)), times(x, step));
}

/** The greatest scale at which neither end of a range passes its last code. */
function symmetricScale(low: Value, high: Value, lowest: Value | number, highest: Value | number): Value {
  const toReach = (code: Value | number, end: Value): Value =>
    where(ops.greater(times(code, end), 0), over(code, end), dtypeInfo(low.dtype).max as number);
  return ops.minimum(toReach(lowest, low), toReach(highest, high));
}

export interface QuantizeRangeOptions extends RangeOptions {
  readonly dtype: DType;
  readonly roundsToEven: boolean;
  /** The least width of the range, as a share of its greater end or of 1. */
  readonly leastRange: number;
}

/** Gives the codes, and the range that they stand for, which is widened to hold zero. */
export function quantizeRange(x: Value, min: Value, max: Value, options: QuantizeRangeOptions): Value[] {
  const { mode, narrowRange, axis, dtype, roundsToEven, leastRange } = options;
  const [lowest, highest] = codeRange(dtype);
  const from = ops.minimum(min, 0);
  const width = times(ops.maximum(ops.maximum(ops.abs(min), ops.abs(max)), 1), leastRange);
  const to = ops.maximum(ops.maximum(max, plus(from, width)), 0);
  const codes = (levels: Value): Value => inDType(ops.clipByValue(levels, lowest, highest), dtype);
  if (mode === 'SCALED') {
    const first = lowest + Number(narrowRange);
    const scale = symmetricScale(from, to, first, highest);
    const levels = ops.maximum((roundsToEven ? ops.round : roundAway)(times(x, along(scale, x, axis))), first);
    return [codes(levels), over(first, scale), over(highest, scale)];
  }
  const [low, high] = [along(from, x, axis), along(to, x, axis)];
  const scale = over(highest - lowest, minus(high, low));
  if (mode === 'MIN_FIRST')
    return [codes(minus(roundAway(times(x, scale)), minus(roundAway(times(low, scale)), lowest))), from, to];
  return [codes(roundAway(plus(times(minus(ops.clipByValue(x, low, high), low), scale), lowest))), from, to];
}

export interface RoundTripOptions {
  readonly isSigned: boolean;
  readonly narrowRange: boolean;
  readonly roundsToEven: boolean;
  readonly axis: number;
}

/** Rounds floats to the levels of the mode SCALED. With no range, it is that of `x`. */
export function quantizeAndDequantize(
  x: Value,
  bits: Value,
  range: Value[] | undefined,
  options: RoundTripOptions,
): Value {
  const { isSigned, narrowRange, roundsToEven, axis } = options;
  const levels = ops.pow(2, minus(inDType(bits, x.dtype), Number(isSigned)));
  const [lowest, highest] = [isSigned ? minus(Number(narrowRange), levels) : 0, minus(levels, 1)];
  const others = ops.reshape(ops.nonZero(ops.notEqual(ops.range(0, ops.rank(x), 1), axis)), [-1]);
  const [low, high] = (range ?? [ops.reduceMin(x, others), ops.reduceMax(x, others)]).map((end) => along(end, x, axis));
  const scale = symmetricScale(low, high, lowest, highest);
  const scaled = ops.clipByValue(times(x, scale), lowest, highest);
  return over(roundsToEven ? ops.round(scaled) : ops.floor(plus(scaled, 0.5)), scale);
}
