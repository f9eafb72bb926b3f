// Cutting a signal into overlapping frames, and joining them again.

import type { Arg, Value } from '../../graph/dispatch/bind.js';
import type {
  Alike,
  ComplexOf,
  DTypeOf,
  Integer,
  NameOption,
  Naming,
  Operand,
  RealOf,
  Result,
} from '../../graph/operand-types.js';
import * as ops from '../../lib/ops.js';
import { sizeAlong } from '../../lib/scalars.js';
import { enclosingPowerOfTwo, framePositions, wholeFrames } from '../../lib/spectra.js';
import type { DType } from '../../runtime/dtypes.js';
import { compose } from '../calling/invoke.js';
import { flag, floatOperand, integer, operand, reject } from '../calling/operands.js';
import { add, floorDiv, floorMod, maximum, multiply, subtract } from '../elementwise.js';
import { hannWindow } from './windows.js';

/** Options of `signal.frame`. */
export interface FrameOptions extends NameOption {
  /** Keeps the last frames that run past the end, filled out with `padValue`. */
  padEnd?: boolean;
  /** 0 by default. */
  padValue?: Operand;
  /** The last by default. */
  axis?: number;
}

/** The shape without its last `dropped` sizes. */
const leadingSizes = (x: Value, dropped: number): Value => ops.stridedSlice(ops.shape(x), [0], [-dropped], [1]);

const shortened = (x: Value, length: Operand): Value =>
  ops.stridedSlice(x, [0, 0], [0, length], [1, 1], { ellipsisMask: 1 });

/** Pads the end of an axis to `length`, unless it is that long. */
function extended(x: Value, axis: number, length: Operand, padValue: Arg): Value {
  const rank = ops.rank(x);
  const after = ops.oneHot(maximum(subtract(length, sizeAlong(x, axis)), 0), 0, floorMod(axis, rank), rank);
  return ops.pad(x, padValue, ops.stack([ops.zerosLike(after), after], { axis: 1 }));
}

const greatestCommonDivisor = (a: number, b: number): number => (b === 0 ? a : greatestCommonDivisor(b, a % b));

/** As `wholeFrames`, but along the last axis it copies the longest blocks that every frame is made of. */
function inBlocks(x: Value, length: number, step: number, axis: number): Value {
  const block = greatestCommonDivisor(length, step);
  if (axis !== -1 || block === 1) return wholeFrames(x, length, step, axis);
  const [batch, count] = [leadingSizes(x, 1), floorDiv(sizeAlong(x, -1), block)];
  const blocks = ops.reshape(shortened(x, multiply(count, block)), ops.concat([batch, [count, block]], 0));
  const frames = wholeFrames(blocks, length / block, step / block, -2);
  return ops.reshape(frames, ops.concat([leadingSizes(frames, 2), [length]], 0));
}

function framesOf(
  x: Value,
  frameLength: unknown,
  frameStep: unknown,
  { padEnd, padValue = 0, axis = -1 }: FrameOptions,
): Value {
  const [length, step, along] = [
    integer('frameLength', frameLength, 1),
    integer('frameStep', frameStep, 1),
    integer('axis', axis),
  ];
  if (x.shape?.length === 0) reject("the signal's shape", 'one with an axis', x.shape);
  if (!flag('padEnd', padEnd)) return inBlocks(x, length, step, along);
  const lastStart = multiply(floorDiv(subtract(sizeAlong(x, along), 1), step), step);
  return inBlocks(extended(x, along, add(lastStart, length), padValue), length, step, along);
}

/** Replaces an axis by two: frames that start `frameStep` apart, and the `frameLength` samples of each. */
export const frame: <X extends Operand>(
  signal: X,
  frameLength: Integer,
  frameStep: Integer,
  options?: FrameOptions,
) => Alike<X> = (...args) =>
  compose(
    'signal.frame',
    'signal frameLength frameStep; padEnd padValue axis',
    args,
    (signal: unknown, length: unknown, step: unknown, options: FrameOptions) =>
      framesOf(operand(signal), length, step, options),
  );

function joined(frames: Value, frameStep: unknown): Value {
  const step = integer('frameStep', frameStep, 1);
  const [count, length] = [sizeAlong(frames, -2), sizeAlong(frames, -1)];
  const total = maximum(add(multiply(subtract(count, 1), step), length), 0);
  const batch = leadingSizes(frames, 2);
  const rows = ops.reshape(frames, [ops.reduceProd(batch), count, length]);
  const sums = ops.unsortedSegmentSum(ops.transpose(rows, [1, 2, 0]), framePositions(count, length, step), total);
  return ops.reshape(ops.transpose(sums), ops.concat([batch, [total]], 0));
}

/** Adds up the frames in the last two axes, each `frameStep` after the one before. */
export const overlapAndAdd: <X extends Operand>(signal: X, frameStep: Integer, options?: Naming) => Alike<X> = (
  ...args
) =>
  compose('signal.overlapAndAdd', 'signal frameStep', args, (signal: unknown, step: unknown) =>
    joined(operand(signal), step),
  );

/** Options of `signal.inverseStft`. */
export interface SpectrumOptions extends NameOption {
  /** By default, the least power of two that holds a frame. */
  fftLength?: Integer | null;
  /** What each frame is multiplied by: `signal.hannWindow` by default, and nothing if `null`. */
  windowFn?: ((length: number, options: { dtype: DType }) => Operand) | null;
}

/** Options of `signal.stft`. */
export interface StftOptions extends SpectrumOptions {
  /** Keeps the last frames that run past the end, filled out with zeros. */
  padEnd?: boolean;
}

function windowed(frames: Value, length: number, options: SpectrumOptions): Value {
  const { windowFn = hannWindow } = options;
  if (windowFn === null) return frames;
  if (typeof windowFn !== 'function') reject('windowFn', 'a function such as signal.hammingWindow, or null', windowFn);
  return multiply(frames, windowFn(length, { dtype: frames.dtype }));
}

function transformLength(length: number, { fftLength = enclosingPowerOfTwo(length) }: SpectrumOptions): number {
  return integer('fftLength', Array.isArray(fftLength) && fftLength.length === 1 ? fftLength[0] : fftLength, 0);
}

/** The short-time Fourier transform along the last axis, which becomes `[frames, fftLength / 2 + 1]`. */
export const stft: <X extends Operand>(
  signals: X,
  frameLength: Integer,
  frameStep: Integer,
  options?: StftOptions,
) => Result<X, ComplexOf<DTypeOf<X>>> = (...args) =>
  compose(
    'signal.stft',
    'signals frameLength frameStep; fftLength windowFn padEnd',
    args,
    (signals: unknown, frameLength: unknown, step: unknown, options: StftOptions) => {
      const length = integer('frameLength', frameLength, 1);
      const frames = framesOf(floatOperand(signals), length, step, options);
      return ops.rfft(windowed(frames, length, options), transformLength(length, options));
    },
  );

/** Transforms each spectrum back, windows it, and adds up the frames. */
export const inverseStft: <X extends Operand>(
  stfts: X,
  frameLength: Integer,
  frameStep: Integer,
  options?: SpectrumOptions,
) => Result<X, RealOf<DTypeOf<X>>> = (...args) =>
  compose(
    'signal.inverseStft',
    'stfts frameLength frameStep; fftLength windowFn',
    args,
    (stfts: Arg, frameLength: unknown, step: unknown, options: SpectrumOptions) => {
      const length = integer('frameLength', frameLength, 1);
      const frames = extended(ops.irfft(stfts, transformLength(length, options)), -1, length, 0);
      return joined(windowed(shortened(frames, length), length, options), step);
    },
  );
