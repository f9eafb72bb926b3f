// Softmax regression the TensorFlow 1 way: placeholders, variables in a graph, minimize and a session.
// Run it with: node examples/train-in-session.mjs
import { readFileSync } from 'node:fs';
import * as tf from 'tensorcast';

const TRAINING = 400;
const BATCH = 40;

const digits = tf.readNpz(readFileSync(new URL('../samples/digits-test.npz', import.meta.url)));
const { pixels, labels } = Object.fromEntries(digits);

/** @param {number} start @param {number} count */
const rows = (start, count) => ({
  x: tf.slice(pixels, [start, 0], [count, -1]),
  y: tf.slice(labels, [start], [count]),
});

const graph = new tf.Graph();
const { loss, accuracy, trainStep, initialize } = graph.asDefault(() => {
  const x = tf.placeholder('uint8', [null, 64], 'x');
  const y = tf.placeholder('int64', [null], 'y');
  const learningRate = tf.placeholder('float32', [], 'learningRate');
  const w = new tf.Variable(tf.zeros([64, 10]), { name: 'w' });
  const b = new tf.Variable(tf.zeros([10]), { name: 'b' });

  const logits = tf.add(tf.matmul(tf.divide(x, 16), w), b);
  const loss = tf.reduceMean(tf.nn.sparseSoftmaxCrossEntropyWithLogits(y, logits));
  const accuracy = tf.reduceMean(tf.cast(tf.equal(tf.argMax(logits, 1), y), 'float32'));
  const trainStep = new tf.optimizers.SGD({ learningRate, momentum: 0.9 }).minimize(loss);
  // The optimizer has variables too, so this comes last.
  return { loss, accuracy, trainStep, initialize: tf.globalVariablesInitializer() };
});

const session = new tf.Session(graph);
session.run(initialize);
for (let epoch = 1; epoch <= 20; epoch++) {
  tf.tidy(() => {
    for (let start = 0; start < TRAINING; start += BATCH) {
      session.run(trainStep, { ...rows(start, BATCH), learningRate: 0.5 / epoch });
    }
    if (epoch % 5 > 0) return;
    const trainingLoss = Number(session.run(loss, rows(0, TRAINING)).item());
    const heldOut = Number(session.run(accuracy, rows(TRAINING, -1)).item());
    console.log(`epoch ${epoch}: loss ${trainingLoss.toFixed(4)}, held-out accuracy ${heldOut.toFixed(3)}`);
  });
}
session.dispose();
graph.dispose();
