// The loss of each sample, from its targets and predictions. The last axis is reduced.

import { sigmoidCrossEntropyWithLogits } from '../../api/nn/losses.js';
import type { Arg, Value } from '../../graph/dispatch/bind.js';
import { defaultGraph } from '../../graph/dispatch/context.js';
import { couldMatch } from '../../graph/dispatch/known.js';
import type { GraphNode } from '../../graph/node.js';
import { labelMask, logSoftmax } from '../../lib/losses.js';
import * as ops from '../../lib/ops.js';
import { inDType, numbersAs, widened } from '../../lib/scalars.js';
import { formatShape, refuse } from '../../runtime/errors.js';
import type { Tensor } from '../../runtime/tensor.js';
import { logitsOf, setMask } from '../base/annotations.js';
import type { ConfigOf } from '../base/fields.js';
import * as field from '../base/fields.js';
import { EPSILON, toUnitLength } from '../base/math.js';
import { axesBelow, axisIn, rankOf, sizeOf } from '../base/shapes.js';

/** Gives a number for each sample. */
export type SampleFunction = (yTrue: Tensor, yPred: Tensor) => Tensor;

/** Gives two values the same rank, if one only has a last axis of size 1 too many. */
export function withSameRank(a: Value, b: Value): [Value, Value] {
  if (rankOf(a) < rankOf(b)) return withSameRank(b, a).reverse() as [Value, Value];
  if (rankOf(a) !== rankOf(b) + 1 || a.shape?.at(-1) !== 1) return [a, b];
  return rankOf(b) === 1 ? [a, ops.expandDims(b, -1)] : [ops.squeeze(a, { axes: [-1] }), b];
}

/** Targets and predictions of one shape and a float dtype. Broadcasting a wrong shape would train on nonsense. */
export function paired(yTrue: Value, yPred: Value): [Value, Value] {
  const given = ops.identity(yPred);
  const predicted = widened(given.type.info.kind === 'float' ? given : inDType(given, 'float32'));
  const [y, p] = withSameRank(inDType(ops.identity(yTrue), predicted.dtype), predicted);
  if (couldMatch(y.shape, p.shape)) return [y, p];
  const problem = `the targets have shape ${formatShape(y.shape)}, but the predictions ${formatShape(p.shape)}`;
  return refuse('INVALID_SHAPE', 'loss', `${problem}; for class numbers, use 'sparse_categorical_crossentropy'`);
}

const meanOf =
  (term: (y: Value, p: Value) => Value) =>
  (yTrue: Value, yPred: Value): Value => {
    const terms = term(...paired(yTrue, yPred));
    return rankOf(terms) === 0 ? terms : ops.reduceMean(terms, -1);
  };

const error = (y: Value, p: Value): Value => ops.abs(ops.subtract(y, p));
const clipped = (p: Value): Value => ops.clipByValue(p, EPSILON, 1 - EPSILON);
const logAbove = (x: Value): Value => ops.log1p(ops.maximum(x, EPSILON));

/** Targets that are all 0 or 1 stand for -1 and 1. */
function margin(y: Value, p: Value): Value {
  const isBinary = ops.reduceAll(ops.logicalOr(ops.equal(y, 0), ops.equal(y, 1)));
  return ops.relu(ops.subtract(1, ops.multiply(ops.where(isBinary, ops.subtract(ops.multiply(y, 2), 1), y), p)));
}

export const meanSquaredError = meanOf(ops.squaredDifference);
export const meanAbsoluteError = meanOf(error);
export const meanAbsolutePercentageError = meanOf((y, p) =>
  ops.multiply(ops.divide(error(y, p), ops.maximum(ops.abs(y), EPSILON)), 100),
);
export const meanSquaredLogarithmicError = meanOf((y, p) => ops.squaredDifference(logAbove(y), logAbove(p)));
export const hinge = meanOf(margin);
export const squaredHinge = meanOf((y, p) => ops.square(margin(y, p)));
export const poisson = meanOf((y, p) => ops.subtract(p, ops.multiply(y, ops.log(ops.add(p, EPSILON)))));

export const logCosh = meanOf((y, p) => {
  const x = ops.subtract(p, y);
  return ops.subtract(ops.add(x, ops.softplus(ops.multiply(x, -2))), Math.LN2);
});

export function huber(yTrue: Value, yPred: Value, { delta = 1 } = {}): Value {
  const term = (size: Value): Value =>
    ops.where(
      ops.lessEqual(size, delta),
      ops.multiply(ops.square(size), 0.5),
      ops.multiply(ops.subtract(size, delta / 2), delta),
    );
  return meanOf((y, p) => term(error(y, p)))(yTrue, yPred);
}

export function categoricalHinge(yTrue: Value, yPred: Value): Value {
  const [y, p] = paired(yTrue, yPred);
  const [right, wrong] = [
    ops.reduceSum(ops.multiply(y, p), -1),
    ops.reduceMax(ops.multiply(ops.subtract(1, y), p), -1),
  ];
  return ops.relu(ops.add(ops.subtract(wrong, right), 1));
}

export function cosine(yTrue: Value, yPred: Value, { axis = -1 } = {}): Value {
  const [y, p] = paired(yTrue, yPred).map((x) => toUnitLength(x, [axis]));
  return ops.reduceSum(ops.multiply(y, p), axis);
}

export function klDivergence(yTrue: Value, yPred: Value): Value {
  const [y, p] = paired(yTrue, yPred).map((x) => ops.clipByValue(x, EPSILON, 1));
  return ops.reduceSum(ops.multiply(y, ops.log(ops.divide(y, p))), -1);
}

export const CROSSENTROPY = {
  /** Whether the predictions are logits, and not probabilities. */
  fromLogits: field.flag(),
  /** Moves the targets this share of the way to equal chances. */
  labelSmoothing: field.fraction(0),
  /** The axis of the classes: the last by default. */
  axis: field.integer(-1),
};

type Crossentropy = Partial<ConfigOf<typeof CROSSENTROPY>>;

const smoothed = (y: Value, share: number, classes: Arg): Value =>
  share === 0 ? y : ops.add(ops.multiply(y, 1 - share), ops.divide(share, inDType(ops.identity(classes), y.dtype)));

/** The targets, the probabilities and the cross-entropy of each element. */
function binaryTerms(yTrue: Value, yPred: Value, { fromLogits, labelSmoothing = 0 }: Crossentropy): Value[] {
  const logits = fromLogits ? yPred : logitsOf(yPred, 'sigmoid');
  const [exact, given] = paired(yTrue, logits ?? yPred);
  const y = smoothed(exact, labelSmoothing, 2);
  if (logits) return [y, ops.sigmoid(given), sigmoidCrossEntropyWithLogits(y, given)];
  const p = clipped(given);
  return [
    y,
    given,
    ops.negative(ops.add(ops.multiply(y, ops.log(p)), ops.multiply(ops.subtract(1, y), ops.log(ops.subtract(1, p))))),
  ];
}

export const binaryCrossentropy = (yTrue: Value, yPred: Value, options: Crossentropy = {}): Value =>
  ops.reduceMean(binaryTerms(yTrue, yPred, options)[2], options.axis ?? -1);

export const FOCAL = { alpha: field.number(0.25), gamma: field.number(2), ...CROSSENTROPY };

export function binaryFocalCrossentropy(
  yTrue: Value,
  yPred: Value,
  options: ConfigOf<typeof FOCAL> & { applyClassBalancing: boolean },
): Value {
  const [y, p, entropy] = binaryTerms(yTrue, yPred, options);
  const byClass = (positive: Arg): Value =>
    ops.add(ops.multiply(y, positive), ops.multiply(ops.subtract(1, y), ops.subtract(1, positive)));
  const focal = ops.multiply(ops.pow(ops.subtract(1, byClass(p)), options.gamma), entropy);
  const balance = (): Value => byClass(numbersAs(options.alpha, y.dtype));
  return ops.reduceMean(options.applyClassBalancing ? ops.multiply(focal, balance()) : focal, options.axis);
}

/** The logarithms of the probabilities, from the logits where there are any. */
function logProbabilities(yPred: Value, { fromLogits, axis = -1 }: Crossentropy): Value {
  const logits = fromLogits ? yPred : axis === -1 ? logitsOf(yPred, 'softmax') : undefined;
  if (logits) return logSoftmax(widened(ops.identity(logits)), axis);
  const p = widened(ops.identity(yPred));
  return ops.log(clipped(ops.divide(p, ops.reduceSum(p, axis, { keepDims: true }))));
}

function categoricalTerms(yTrue: Value, yPred: Value, options: Crossentropy): [Value, Value] {
  const [y, logs] = paired(yTrue, logProbabilities(yPred, options));
  return [
    ops.negative(ops.multiply(smoothed(y, options.labelSmoothing ?? 0, sizeOf(y, options.axis ?? -1)), logs)),
    logs,
  ];
}

export const categoricalCrossentropy = (yTrue: Value, yPred: Value, options: Crossentropy = {}): Value =>
  ops.reduceSum(categoricalTerms(yTrue, yPred, options)[0], options.axis ?? -1);

export function categoricalFocalCrossentropy(yTrue: Value, yPred: Value, options: ConfigOf<typeof FOCAL>): Value {
  const [terms, logs] = categoricalTerms(yTrue, yPred, options);
  const weights = ops.multiply(ops.pow(ops.subtract(1, clipped(ops.exp(logs))), options.gamma), options.alpha);
  return ops.reduceSum(ops.multiply(weights, terms), options.axis);
}

/** Class numbers, without the last axis of size 1 that they may come with. */
export function classNumbers(yTrue: Value, yPred: Value): Value {
  const labels = inDType(ops.identity(yTrue), 'int32');
  if (rankOf(labels) < rankOf(ops.identity(yPred))) return labels;
  if (labels.shape?.at(-1) === 1) return ops.squeeze(labels, { axes: [-1] });
  const problem = `the targets must be class numbers, but have shape ${formatShape(labels.shape)}`;
  return refuse('INVALID_SHAPE', 'loss', `${problem}; for one-hot targets, use 'categorical_crossentropy'`);
}

/** In a trace, a label that is no class is reported at a node whose name says what is wrong. */
function targetMask(labels: Value, logs: Value): Value {
  const mask = (): GraphNode[] => [labelMask(labels, logs) as GraphNode];
  return (defaultGraph()?.builder.named('class_numbers_of_the_targets', mask) ?? mask())[0];
}

export function sparseCategoricalCrossentropy(
  yTrue: Value,
  yPred: Value,
  options: Crossentropy & { ignoreClass?: number | null } = {},
): Value {
  const { axis = -1, ignoreClass = null } = options;
  const [labels, given] = [classNumbers(yTrue, yPred), logProbabilities(yPred, options)];
  const own = axisIn(axis, rankOf(given));
  const logs =
    own === rankOf(given) - 1
      ? given
      : ops.transpose(given, [...axesBelow(rankOf(given)).filter((other) => other !== own), own]);
  const counts = ignoreClass === null ? undefined : ops.notEqual(labels, ignoreClass);
  const chosen = targetMask(counts ? ops.where(counts, labels, 0) : labels, logs);
  const surprise = ops.negative(ops.reduceSum(ops.where(chosen, logs, 0), -1));
  if (counts) setMask(surprise, counts);
  return surprise;
}
