import type { Value } from '../../graph/dispatch/bind.js';
import type { NameOption, Operand, Result } from '../../graph/operand-types.js';
import { fakeQuantize } from '../../lib/fake-quantization.js';
import type { RangeOptions } from '../../lib/range-quantization.js';
import { dequantizeRange, quantizeRange, RANGE_MODES } from '../../lib/range-quantization.js';
import { inDType } from '../../lib/scalars.js';
import type { DTypeLike } from '../../runtime/data-type.js';
import { compose } from '../calling/invoke.js';
import { axisWithin, choice, dtypeOr, flag, integer, operand, quantity, rankOf, reject } from '../calling/operands.js';

/** How many levels a fake quantization has. */
export interface LevelOptions extends NameOption {
  /** From 2 to 16, and 8 by default. */
  numBits?: number;
  /** Leaves out the lowest level. */
  narrowRange?: boolean;
}

/** Options of `quantization.fakeQuantWithMinMaxArgs`. */
export interface FakeQuantOptions extends LevelOptions {
  /** -6 by default. */
  min?: number;
  /** 6 by default. */
  max?: number;
}

function toLevels(inputs: unknown, min: unknown, max: unknown, { numBits = 8, narrowRange }: LevelOptions): Value {
  const [x, low, high] = [inputs, min, max].map((value) => operand(value, 'float32'));
  if (x.dtype !== 'float32') reject('the dtype', 'float32', x.dtype);
  return fakeQuantize(x, low, high, integer('numBits', numBits), flag('narrowRange', narrowRange));
}

/** Rounds float32 to evenly spaced levels from `min` to `max`, which are nudged so that zero is one of them. */
export const fakeQuantWithMinMaxArgs: <X extends Operand>(
  inputs: X,
  options?: FakeQuantOptions,
) => Result<X, 'float32'> = (...args) =>
  compose(
    'quantization.fakeQuantWithMinMaxArgs',
    'inputs; min max numBits narrowRange',
    args,
    (x: unknown, options: FakeQuantOptions) => {
      const [min, max] = [quantity('min', options.min ?? -6), quantity('max', options.max ?? 6)];
      return min < max ? toLevels(x, min, max, options) : reject('min', `less than max, ${max}`, min);
    },
  );

/** As `fakeQuantWithMinMaxArgs`, with bounds that may be trained: scalars, or vectors along the last axis. */
export const fakeQuantWithMinMaxVars: <X extends Operand, B extends Operand>(
  inputs: X,
  min: B,
  max: Operand,
  options?: LevelOptions,
) => Result<X | B, 'float32'> = (...args) =>
  compose('quantization.fakeQuantWithMinMaxVars', 'inputs min max; numBits narrowRange', args, toLevels);

export { fakeQuantWithMinMaxVars as fakeQuantWithMinMaxVarsPerChannel };

/** How codes stand for the floats of a range. */
export interface RangeQuantizationOptions extends NameOption {
  /** `'MIN_COMBINED'`, the default, and `'MIN_FIRST'` spread the codes over the range; `'SCALED'` keeps zero at code 0. */
  mode?: 'MIN_COMBINED' | 'MIN_FIRST' | 'SCALED';
  /** Leaves out the lowest code, in the mode `'SCALED'`. */
  narrowRange?: boolean;
  /** The axis along which the ends of the range are vectors. */
  axis?: number | null;
}

function rangeOptions(x: Value, { mode = 'MIN_COMBINED', narrowRange, axis }: RangeQuantizationOptions): RangeOptions {
  return {
    mode: choice('mode', mode, RANGE_MODES),
    narrowRange: flag('narrowRange', narrowRange),
    axis: axis === undefined ? -1 : axisWithin('axis', axis, rankOf('input', x)),
  };
}

/** The floats that codes of a `q` dtype stand for. `dtype` is float32 by default, or bfloat16. */
export const dequantize: <X extends Operand>(
  input: X,
  minRange: Operand,
  maxRange: Operand,
  options?: RangeQuantizationOptions & { dtype?: DTypeLike },
) => Result<X> = (...args) =>
  compose(
    'quantization.dequantize',
    'input minRange maxRange; mode; axis narrowRange dtype',
    args,
    (input: unknown, min: unknown, max: unknown, options: RangeQuantizationOptions & { dtype?: DTypeLike }) => {
      const codes = operand(input);
      const floats = dequantizeRange(
        codes,
        operand(min, 'float32'),
        operand(max, 'float32'),
        rangeOptions(codes, options),
      );
      return inDType(floats, choice('dtype', dtypeOr(options.dtype, 'float32'), ['float32', 'bfloat16']));
    },
  );

/** Options of `quantization.quantize`. */
export interface RangeRoundingOptions extends RangeQuantizationOptions {
  /** Where a tie goes, in the mode `'SCALED'`. */
  roundMode?: 'HALF_AWAY_FROM_ZERO' | 'HALF_TO_EVEN';
  /** The least width of the range, as a share of its greater end or of 1. It is 0.01 by default. */
  ensureMinimumRange?: number;
}

/** Codes of the `q` dtype `T`, and the range that they stand for, which is widened to hold zero. */
export const quantize: <X extends Operand>(
  input: X,
  minRange: Operand,
  maxRange: Operand,
  T: DTypeLike,
  options?: RangeRoundingOptions,
) => Record<'output' | 'outputMin' | 'outputMax', Result<X>> = (...args) =>
  compose(
    'quantization.quantize',
    'input minRange maxRange T; mode roundMode; narrowRange axis ensureMinimumRange',
    args,
    (input: unknown, min: unknown, max: unknown, dtype: unknown, options: RangeRoundingOptions) => {
      const { roundMode = 'HALF_AWAY_FROM_ZERO', ensureMinimumRange = 0.01 } = options;
      const [x, low, high] = [input, min, max].map((value) => operand(value, 'float32'));
      const [output, outputMin, outputMax] = quantizeRange(x, low, high, {
        ...rangeOptions(x, options),
        dtype: dtypeOr(dtype, 'quint8'),
        roundsToEven: choice('roundMode', roundMode, ['HALF_AWAY_FROM_ZERO', 'HALF_TO_EVEN']) === 'HALF_TO_EVEN',
        leastRange: quantity('ensureMinimumRange', ensureMinimumRange),
      });
      return { output, outputMin, outputMax };
    },
  );
