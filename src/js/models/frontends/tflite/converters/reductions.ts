// Reductions, normalizations, transforms and random numbers.
import type { Value } from '../../../../graph/dispatch/bind.js';
import { knownNumbers } from '../../../../graph/dispatch/known.js';
import { localResponseNormalization } from '../../../../lib/layers.js';
import { logSoftmax } from '../../../../lib/losses.js';
import * as ops from '../../../../lib/ops.js';
import { countUpTo, inDType, sizeAlong } from '../../../../lib/scalars.js';
import {
  type Build,
  type Converter,
  type Converters,
  flag,
  float,
  int,
  long,
  type Operation,
  onReals,
  onValues,
} from '../operation.js';
import { gridOf } from '../quantization.js';
import { activate, activation, outputCodes, takesCodes } from './activations.js';
import { asScalar } from './arrays.js';
import { onOutputGrid } from './elementwise.js';

/** The interpreter takes an axis twice. */
function axesOf(op: Operation): number[] | Value {
  const [x, axes] = op.inputs(2);
  const rank = x.value.shape?.length;
  const known = axes.isConstant && rank !== undefined ? knownNumbers(axes.value) : undefined;
  return known
    ? [...new Set(known.map((axis) => (axis < 0 ? axis + (rank ?? 0) : axis)))].sort((a, b) => a - b)
    : ops.reshape(axes.value, [-1]);
}

function reduced(reduce: typeof ops.reduceSum, x: Value, op: Operation): Value {
  const axes = axesOf(op);
  return reduce(x, Array.isArray(axes) ? Int32Array.from(axes) : axes, op.options({ keepDims: flag }));
}

const reduction = (reduce: typeof ops.reduceSum): Converter => onReals(1, ([x], op) => reduced(reduce, x, op));

const extreme =
  (reduce: typeof ops.reduceSum): Converter =>
  (op) =>
    reduced(reduce, onOutputGrid(op, 0), op);

const RUN_LENGTH = 1024;

/**
 * Adds in order, as the interpreter's own kernel does, where our tree of sums would round otherwise. A model that
 * standardizes a constant input divides by that rounding. Each run starts afresh, so that a large tensor loses no accuracy.
 */
function meanOfAll(x: Value): Value {
  const count = ops.size(x);
  const runs = ops.floorDiv(ops.range(0, count, 1), RUN_LENGTH);
  const sums = ops.unsortedSegmentSum(ops.reshape(x, [-1]), runs, ops.add(ops.floorDiv(count, RUN_LENGTH), 1));
  return ops.divide(ops.reduceSum(sums, 0), inDType(count, 'float32'));
}

function plainMean(op: Operation): ReturnType<Converter> {
  const [{ tensor, value }, axes] = [op.input(0), axesOf(op)];
  const isOfAll = Array.isArray(axes) && axes.length > 0 && axes.length === value.shape?.length;
  if (tensor.dtype !== 'float32' || !isOfAll) return reduction(ops.reduceMean)(op);
  return ops.reshape(
    meanOfAll(value),
    Int32Array.from(op.options({ keepDims: flag }).keepDims ? axes : [], () => 1),
  );
}

/** The mean of bytes over the height and width of images is a pooling. */
const mean: Converter = (op) => {
  const { tensor, value } = op.input(0);
  const isPooling = takesCodes(op, 1) && tensor.dtype === op.output().dtype && tensor.dtype !== 'int16';
  if (!isPooling || value.shape?.length !== 4 || `${axesOf(op)}` !== '1,2') return plainMean(op);
  const [input, [output, codes]] = [gridOf(tensor), outputCodes(op, 'NONE')];
  const pooled = ops.quantizedAvgPool(value, {
    inputZeroPoints: input.zeroPoint,
    factors: input.scale / output.scale,
    ...codes,
  });
  return op.options({ keepDims: flag }).keepDims ? pooled : ops.squeeze(pooled, { axes: [1, 2] });
};

const position =
  (find: typeof ops.argMax): Build =>
  ([x, axis], op) =>
    find(x.dtype === 'bool' ? inDType(x, 'uint8') : x, asScalar(axis), { dtype: op.output().dtype });

const segments = (reduce: typeof ops.unsortedSegmentSum): Converter =>
  onReals(3, ([x, ids, count]) => reduce(x, ids, asScalar(count)));

const softmax: Build = ([x], op) => {
  const { beta } = op.options({ beta: float });
  return ops.softmax(beta === 1 ? x : ops.multiply(x, beta), -1);
};

/** The interpreter divides by no smaller norm. */
const LEAST_NORM = 1e-6;

const l2Normalization: Build = ([x], op) => {
  const norm = ops.sqrt(ops.reduceSum(ops.square(x), -1, { keepDims: true }));
  return activate(ops.divide(x, ops.maximum(norm, LEAST_NORM)), op.options({ activation }).activation);
};

/** Crops or pads the last two axes to the lengths asked for, and transforms both. */
const rfft2d: Build = ([x, lengths], op) => {
  const [height, width] = ops.unstack(lengths, { count: 2 });
  const rows = ops.rfft(x, width);
  if (knownNumbers(lengths)?.[0] === 1 && x.shape?.at(-2) === 1) return rows;
  const rank = Math.max(op.input(0).tensor.sizes.length, 2);
  const swap = [...new Array(rank - 2).keys(), rank - 1, rank - 2];
  const lacking = ops.maximum(ops.subtract(height, sizeAlong(x, -2)), 0);
  const paddings = swap.map((_, axis) => (axis === rank - 1 ? [0, lacking] : Int32Array.of(0, 0)));
  const columns = ops.gather(ops.pad(ops.transpose(rows, swap), 0, paddings), countUpTo(height), -1);
  return ops.transpose(ops.fft(columns), swap);
};

/** With both seeds 0, each model draws other numbers. */
function seedsOf(op: Operation): { key?: number; stream?: number } {
  const seeds = op.options({ key: long, stream: long });
  return seeds.key === 0 && seeds.stream === 0 ? {} : seeds;
}

const random = (draw: typeof ops.randomUniform): Converter =>
  onValues(1, ([shape], op) => draw(ops.cast(0, { dtype: 'float32' }), 1, shape, seedsOf(op)));

const multinomial: Build = ([logits, count], op) => {
  const seed = ops.randomUniform(0, 2 ** 31 - 1, [2], seedsOf(op));
  return ops.randomStatelessCategorical(logits, asScalar(count), seed, { dtype: op.output().dtype });
};

export const reductionConverters = (): Converters => ({
  SUM: reduction(ops.reduceSum),
  MEAN: mean,
  REDUCE_PROD: reduction(ops.reduceProd),
  REDUCE_ALL: reduction(ops.reduceAll),
  REDUCE_ANY: reduction(ops.reduceAny),
  REDUCE_MAX: extreme(ops.reduceMax),
  REDUCE_MIN: extreme(ops.reduceMin),
  ARG_MAX: onValues(2, position(ops.argMax)),
  ARG_MIN: onValues(2, position(ops.argMin)),
  CUMSUM: onReals(2, ([x, axis], op) => ops.cumsum(x, asScalar(axis), op.options({ exclusive: flag, reverse: flag }))),
  SEGMENT_SUM: onReals(2, ([x, ids]) => ops.segmentSum(x, ids)),
  UNSORTED_SEGMENT_MAX: segments(ops.unsortedSegmentMax),
  UNSORTED_SEGMENT_MIN: segments(ops.unsortedSegmentMin),
  UNSORTED_SEGMENT_PROD: segments(ops.unsortedSegmentProd),
  UNSORTED_SEGMENT_SUM: segments(ops.unsortedSegmentSum),
  SOFTMAX: onReals(1, softmax),
  LOG_SOFTMAX: onReals(1, ([x]) => logSoftmax(x)),
  L2_NORMALIZATION: onReals(1, l2Normalization),
  LOCAL_RESPONSE_NORMALIZATION: onReals(1, ([x], op) =>
    localResponseNormalization(x, op.options({ depthRadius: int, bias: float, alpha: float, beta: float })),
  ),
  RFFT2D: onValues(2, rfft2d),
  RANDOM_UNIFORM: random(ops.randomUniform),
  RANDOM_STANDARD_NORMAL: random(ops.randomNormal),
  MULTINOMIAL: onValues(2, multinomial),
});
