import { bind, type Value } from '../graph/dispatch/bind.js';
import { formatShape, refuse } from '../runtime/errors.js';
import { countUpTo, inDType, sizeAlong, widened, withGradientOf } from './scalars.js';
import { couldMatch, requireShape } from './sums.js';

/** The logits less their greatest, which keeps exp from overflowing, and the logarithm of the sum of exp of those. */
function normalizer(logits: Value, axis: unknown): { shifted: Value; logTotal: Value } {
  const wide = widened(logits);
  const greatest = bind('stopGradient', [bind('reduceMax', [wide, axis], { keepDims: true })]);
  const shifted = bind('subtract', [wide, greatest]);
  return { shifted, logTotal: bind('log', [bind('reduceSum', [bind('exp', [shifted]), axis], { keepDims: true })]) };
}

export function logSoftmax(logits: Value, axis: unknown = -1): Value {
  const { shifted, logTotal } = normalizer(logits, axis);
  return inDType(bind('subtract', [shifted, logTotal]), logits.dtype);
}

/** As in TensorFlow, the gradient is softmax(logits) - labels, even if the labels do not sum to 1. */
export function softmaxCrossEntropy(labels: Value, logits: Value, axis: unknown = -1): Value {
  const { shifted, logTotal } = normalizer(logits, axis);
  const surprise = bind('subtract', [bind('stopGradient', [logTotal]), shifted]);
  const loss = bind('reduceSum', [bind('multiply', [widened(labels), surprise]), axis]);
  return inDType(withGradientOf(loss, bind('reduceSum', [logTotal, axis])), logits.dtype);
}

/** Whether each class along the last axis of the logits is the label. A label that is no class is refused. */
export function labelMask(labels: Value, logits: Value): Value {
  if (!couldMatch(labels.shape, logits.shape?.slice(0, -1) ?? null)) {
    const problem = `labels has shape ${formatShape(labels.shape)} and logits ${formatShape(logits.shape)}`;
    refuse('INVALID_SHAPE', 'crossEntropy', `${problem}; give one label for each row of logits`);
  }
  const rows = (): Value => bind('stridedSlice', [bind('shape', [logits]), [0], [-1], [1]]);
  const isChecked = [labels, logits].every(({ shape }) => shape?.every((size) => size !== null));
  const checked = isChecked ? labels : requireShape(labels, rows(), 'there must be one label for each row of logits');
  const classes = countUpTo(sizeAlong(logits, -1));
  return bind('equal', [bind('expandDims', [bind('gather', [classes, checked, 0]), -1]), classes]);
}

export function sparseCrossEntropy(mask: Value, logits: Value): Value {
  const { shifted, logTotal } = normalizer(logits, -1);
  const surprise = bind('where', [mask, bind('subtract', [logTotal, shifted]), 0]);
  return inDType(bind('reduceSum', [surprise, -1]), logits.dtype);
}

export function l2Loss(x: Value): Value {
  return inDType(bind('multiply', [bind('reduceSum', [bind('square', [widened(x)])]), 0.5]), x.dtype);
}
