// Trains the digit classifier three times, with weights in float32 and in bfloat16, and prints the losses.
// Run it with: node examples/train-digits.mjs
import { readFileSync } from 'node:fs';
import * as tf from 'tensorcast';

const STEPS = 1500;
const BATCH = 32;

const digits = tf.readNpz(readFileSync(new URL('../samples/digits-test.npz', import.meta.url)));
const { pixels, labels } = Object.fromEntries(digits);
const images = tf.divide(pixels, 16);

/** The loss on all the images, after training. @param {tf.DType} dtype @param {'nearest' | 'stochastic'} rounding */
function train(dtype, rounding) {
  tf.random.setSeed(1);
  const initial = [
    tf.random.normal([64, 128], 0, 0.125),
    tf.zeros([128]),
    tf.random.normal([128, 10], 0, 0.125),
    tf.zeros([10]),
  ];
  const weights = initial.map((value) => new tf.Variable(tf.cast(value, dtype)));
  const optimizer = new tf.optimizers.SGD({ learningRate: 0.03, rounding, seed: 1 });

  /** @param {tf.Tensor} x @param {tf.Tensor} y */
  const lossOf = (x, y) => {
    const [hidden, hiddenBias, output, outputBias] = weights.map((weight) => tf.cast(weight, 'float32'));
    const logits = tf.matmul(tf.relu(tf.matmul(x, hidden).add(hiddenBias)), output).add(outputBias);
    return tf.reduceMean(tf.nn.sparseSoftmaxCrossEntropyWithLogits(y, logits));
  };

  // Traced once. Each call draws a new batch, and changes the weights.
  const step = tf.function(() => {
    const rows = tf.random.uniform([BATCH], 0, labels.size, 'int32');
    optimizer.minimize(() => lossOf(tf.gather(images, rows), tf.gather(labels, rows)), weights);
  });
  for (let i = 0; i < STEPS; i++) step();

  const loss = Number(lossOf(images, labels).item());
  for (const owner of [step, optimizer, ...weights]) owner.dispose();
  return loss;
}

/** @type {[string, tf.DType, 'nearest' | 'stochastic'][]} */
const RUNS = [
  ['float32', 'float32', 'nearest'],
  ['bfloat16, nearest', 'bfloat16', 'nearest'],
  ['bfloat16, stochastic', 'bfloat16', 'stochastic'],
];
console.log(`The loss after ${STEPS} steps`);
for (const [title, dtype, rounding] of RUNS) {
  console.log(title.padEnd(22) + tf.tidy(() => train(dtype, rounding)).toFixed(4));
}
