// One network, from the same first weights, trained with its weights stored in three ways.
import * as tf from 'tensorcast';
import { RUNNERS } from './protocol.js';

const HIDDEN = 32;
const CLASSES = 10;
const BRIGHTEST_PIXEL = 16;
/** Small enough that most updates are less than half the gap between two bfloat16 values. */
const LEARNING_RATE = 0.03;

/** Gives the function that takes one step in each network, and returns their losses before it. */
export function startRace(digits: Map<string, tf.Tensor>, seed: number): () => number[] {
  const pixels = tf.divide(tf.cast(digits.get('pixels') as tf.Tensor, 'float32'), BRIGHTEST_PIXEL);
  const labels = digits.get('labels') as tf.Tensor;
  const shapes = [
    [pixels.shape[1], HIDDEN],
    [HIDDEN, CLASSES],
  ];
  // They are bfloat16 values, so that all three networks start at one point.
  const initial = shapes.map((shape, layer) =>
    tf.cast(tf.multiply(tf.random.statelessNormal(shape, [seed, layer]), Math.sqrt(2 / shape[0])), 'bfloat16'),
  );

  const steps = RUNNERS.map(({ dtype, rounding }) => {
    const weights = initial.map((values) => new tf.Variable(tf.cast(values, dtype)));
    const optimizer = new tf.optimizers.SGD({
      learningRate: LEARNING_RATE,
      rounding,
      ...(rounding === 'stochastic' && { seed }),
    });
    const loss = () => {
      const [hidden, output] = weights.map((weight) => tf.cast(weight, 'float32'));
      const logits = tf.matmul(tf.relu(tf.matmul(pixels, hidden)), output);
      return tf.reduceMean(tf.nn.sparseSoftmaxCrossEntropyWithLogits(labels, logits));
    };
    return () => Number(optimizer.minimize(loss, weights).item());
  });
  return () => tf.tidy(() => steps.map((step) => step()));
}
