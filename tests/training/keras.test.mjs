// Repeats the runs that generator/generate.py recorded with Keras 3.
import { readFileSync } from 'node:fs';
import * as tf from 'tensorcast';
import { expect, test } from 'vitest';
import { sizeOf } from '../js/support.mjs';
import { readCases } from './support.mjs';

const BATCH = 32;
const SHAPES = [[3, 3, 1, 4], [4], [3, 3, 4, 8], [8], [32, 10], [10]];
const digits = tf.readNpz(readFileSync(new URL('../../samples/digits-test.npz', import.meta.url)));
const images = tf.reshape(tf.divide(digits.get('pixels'), 16), [-1, 8, 8, 1]);

function initialWeights(shape, position) {
  const scale = shape.length === 1 ? 0.1 : 4 / Math.sqrt(sizeOf(shape.slice(0, -1)));
  return new tf.Variable(tf.random.statelessUniform(shape, [position, 0]).subtract(0.5).multiply(scale));
}

function lossOf([first, firstBias, second, secondBias, dense, denseBias], x, labels) {
  const edges = tf.nn.maxPool2d(tf.relu(tf.nn.conv2d(x, first, 1, 'SAME').add(firstBias)), 2, 2, 'VALID');
  const parts = tf.nn.avgPool2d(tf.tanh(tf.nn.conv2d(edges, second, 1, 'SAME').add(secondBias)), 2, 2, 'VALID');
  const logits = tf.matmul(tf.reshape(parts, [-1, 32]), dense).add(denseBias);
  return tf.reduceMean(tf.nn.sparseSoftmaxCrossEntropyWithLogits(labels, logits));
}

/** Each gives a function that takes one step, and gives the loss before it. */
const STYLES = {
  eager(optimizer) {
    const weights = SHAPES.map(initialWeights);
    return (x, labels) => optimizer.minimize(() => lossOf(weights, x, labels), weights);
  },
  traced: (optimizer) => tf.function(STYLES.eager(optimizer)),
  session(optimizer) {
    const graph = new tf.Graph();
    const session = new tf.Session(graph);
    const loss = graph.asDefault(() => {
      const [x, labels] = [tf.placeholder('float32', [null, 8, 8, 1], 'x'), tf.placeholder('int64', [null], 'labels')];
      return lossOf(SHAPES.map(initialWeights), x, labels);
    });
    const step = optimizer.minimize(loss);
    session.run(graph.asDefault(tf.globalVariablesInitializer));
    return (x, labels) => session.run([loss, step], { x, labels })[0];
  },
};

const runs = readCases('keras.jsonl').map((run) => [`${run.optimizer} ${JSON.stringify(run.options)}`, run]);

test.each(runs)('100 steps of %s stay within 1e-4 of Keras, with the same bits in every style', (_, run) => {
  const [eager, ...others] = Object.values(STYLES).map((style) => {
    const step = style(new tf.optimizers[run.optimizer](run.options));
    return run.losses.map((_, i) =>
      tf.tidy(() => {
        const start = (i % Math.floor(images.shape[0] / BATCH)) * BATCH;
        const rows = tf.range(start, start + BATCH);
        return step(tf.gather(images, rows), tf.gather(digits.get('labels'), rows)).item();
      }),
    );
  });
  expect(Math.max(...eager.map((loss, i) => Math.abs(loss - run.losses[i])))).toBeLessThan(1e-4);
  for (const losses of others) expect(losses).toEqual(eager);
});
