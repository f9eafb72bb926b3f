import type { Arg, Value } from '../graph/dispatch/bind.js';
import { couldMatch } from '../graph/dispatch/known.js';
import { formatShape, refuse } from '../runtime/errors.js';
import * as ops from './ops.js';
import { countUpTo, inDType, sizeAlong, widened, withGradientOf } from './scalars.js';
import { requireShape } from './sums.js';

/** The logits less their greatest, which keeps exp from overflowing, and the logarithm of the sum of exp of those. */
function normalizer(logits: Value, axis: Arg): { shifted: Value; logTotal: Value } {
  const wide = widened(logits);
  const greatest = ops.stopGradient(ops.reduceMax(wide, axis, { keepDims: true }));
  const shifted = ops.subtract(wide, greatest);
  return { shifted, logTotal: ops.log(ops.reduceSum(ops.exp(shifted), axis, { keepDims: true })) };
}

export function logSoftmax(logits: Value, axis: Arg = -1): Value {
  const { shifted, logTotal } = normalizer(logits, axis);
  return inDType(ops.subtract(shifted, logTotal), logits.dtype);
}

/** As in TensorFlow, the gradient is softmax(logits) - labels, even if the labels do not sum to 1. */
export function softmaxCrossEntropy(labels: Value, logits: Value, axis: Arg = -1): Value {
  const { shifted, logTotal } = normalizer(logits, axis);
  const surprise = ops.subtract(ops.stopGradient(logTotal), shifted);
  const loss = ops.reduceSum(ops.multiply(widened(labels), surprise), axis);
  return inDType(withGradientOf(loss, ops.reduceSum(logTotal, axis)), logits.dtype);
}

/** Whether each class along the last axis of the logits is the label. A label that is no class is refused. */
export function labelMask(labels: Value, logits: Value): Value {
  if (!couldMatch(labels.shape, logits.shape?.slice(0, -1) ?? null)) {
    const problem = `labels has shape ${formatShape(labels.shape)} and logits ${formatShape(logits.shape)}`;
    refuse('INVALID_SHAPE', 'crossEntropy', `${problem}; give one label for each row of logits`);
  }
  const rows = (): Value => ops.stridedSlice(ops.shape(logits), [0], [-1], [1]);
  const isChecked = [labels, logits].every(({ shape }) => shape?.every((size) => size !== null));
  const checked = isChecked ? labels : requireShape(labels, rows(), 'there must be one label for each row of logits');
  const classes = countUpTo(sizeAlong(logits, -1));
  return ops.equal(ops.expandDims(ops.gather(classes, checked, 0), -1), classes);
}

export function sparseCrossEntropy(mask: Value, logits: Value): Value {
  const { shifted, logTotal } = normalizer(logits, -1);
  const surprise = ops.where(mask, ops.subtract(logTotal, shifted), 0);
  return inDType(ops.reduceSum(surprise, -1), logits.dtype);
}

export function l2Loss(x: Value): Value {
  return inDType(ops.multiply(ops.reduceSum(ops.square(widened(x))), 0.5), x.dtype);
}
