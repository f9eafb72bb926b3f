import type { Value } from '../../graph/dispatch/bind.js';
import { axisInput } from '../../graph/dispatch/integers.js';
import { couldMatch } from '../../graph/dispatch/known.js';
import type { Alike, NameOption, Naming, Operand, UnaryFunction } from '../../graph/operand-types.js';
import { l2Loss as l2LossOf, labelMask, softmaxCrossEntropy, sparseCrossEntropy } from '../../lib/losses.js';
import * as ops from '../../lib/ops.js';
import { inDType, widened } from '../../lib/scalars.js';
import { formatShape, refuse } from '../../runtime/errors.js';
import { compose } from '../calling/invoke.js';
import { floatOperand, indexOperand, operand, operandsAlike, reject, requireKind } from '../calling/operands.js';
import { add, exp, greaterEqual, multiply, negative, subtract } from '../elementwise.js';
import type { AxisOptions } from '../reductions.js';

const floats = (x: unknown): Value => requireKind(floatOperand(x), 'float');

/** Half the sum of the squares. */
export const l2Loss: UnaryFunction = (...args) => compose('nn.l2Loss', 'x', args, (x: unknown) => l2LossOf(floats(x)));

/** The cross entropy of the probabilities in `labels` and `softmax(logits)`, along an axis that is the last by default. */
export const softmaxCrossEntropyWithLogits: <L extends Operand, X extends Operand>(
  labels: L,
  logits: X,
  options?: AxisOptions,
) => Alike<X, L> = (...args) =>
  compose(
    'nn.softmaxCrossEntropyWithLogits',
    'labels logits; axis',
    args,
    (labels: unknown, given: unknown, { axis = -1 }: AxisOptions) => {
      const logits = floats(given);
      const shares = operand(labels, logits.dtype);
      // Class numbers would broadcast along the classes, and give a loss that means nothing.
      const { shape } = shares;
      if (
        shape &&
        logits.shape &&
        (shape.length !== logits.shape.length || !couldMatch(shape.slice(-1), logits.shape.slice(-1)))
      ) {
        refuseShapes(shares, logits, '; for class numbers, use sparseSoftmaxCrossEntropyWithLogits');
      }
      return softmaxCrossEntropy(inDType(shares, logits.dtype), logits, axisInput('', axis));
    },
  );

function refuseShapes(labels: Value, logits: Value, remedy = ''): never {
  const shapes = `${formatShape(labels.shape)} and ${formatShape(logits.shape)}`;
  return refuse('INVALID_SHAPE', '', `labels and logits must have one shape, but have ${shapes}${remedy}`);
}

/** The cross entropy of class numbers and `softmax(logits)`. A label that is no class is refused. */
export const sparseSoftmaxCrossEntropyWithLogits: <L extends Operand, X extends Operand>(
  labels: L,
  logits: X,
  options?: Naming,
) => Alike<X, L> = (...args) =>
  compose('nn.sparseSoftmaxCrossEntropyWithLogits', 'labels logits', args, (labels: unknown, given: unknown) => {
    const logits = floats(given);
    return sparseCrossEntropy(labelMask(indexOperand(labels), logits), logits);
  });

/** The cross entropy of each probability and `sigmoid` of its logit. As in Python, the two may be given by name. */
export const sigmoidCrossEntropyWithLogits: {
  <L extends Operand, X extends Operand>(labels: L, logits: X, options?: Naming): Alike<L | X>;
  <L extends Operand, X extends Operand>(options: NameOption & { labels: L; logits: X }): Alike<L | X>;
} = (...args: unknown[]): never =>
  compose('nn.sigmoidCrossEntropyWithLogits', '; labels logits', args, (given: Record<string, unknown>) => {
    const pair = ['labels', 'logits'].map((name) => given[name] ?? reject(name, 'given', given[name]));
    const [labels, logits] = operandsAlike(pair, 'float32');
    if (!couldMatch(labels.shape, logits.shape)) refuseShapes(labels, logits);
    const x = widened(requireKind(logits, 'float'));
    // One test picks both terms, so that the gradient is right at zero too.
    const isPositive = greaterEqual(x, 0);
    const linear = subtract(ops.where(isPositive, x, 0), multiply(x, widened(labels)));
    return inDType(add(linear, ops.log1p(exp(ops.where(isPositive, negative(x), x)))), logits.dtype);
  });
