import * as tf from 'tensorcast';
import { BATCH, LEARNING_RATE } from './networks.mjs';

/** @param {import('./networks.mjs').Problem} problem @param {(step: Step) => Step} wrap */
export function trainerWith({ optimizer: name, weights, images, labels }, wrap) {
  const [x, y, ...initial] = [images, labels, ...weights].map(({ values, shape }) =>
    tf.constant(values, 'float32', shape),
  );
  const variables = initial.map((value) => new tf.Variable(value));
  const optimizer = new tf.optimizers[name]({ learningRate: LEARNING_RATE[name] });

  /** @type {Step} */
  const lossOf = (inputs, targets) => {
    let value = inputs;
    for (let i = 0; i < variables.length; i += 2) {
      const [kernel, bias] = variables.slice(i);
      if (kernel.shape?.length === 4) {
        value = tf.nn.maxPool2d(tf.relu(tf.nn.conv2d(value, kernel, 1, 'VALID').add(bias)), 2, 2, 'VALID');
      } else {
        value = tf.matmul(tf.reshape(value, [BATCH, -1]), kernel).add(bias);
        if (i + 2 < variables.length) value = tf.relu(value);
      }
    }
    return tf.reduceMean(tf.nn.softmaxCrossEntropyWithLogits(targets, value));
  };
  const step = wrap((inputs, targets) => optimizer.minimize(() => lossOf(inputs, targets), variables));
  return () => tf.tidy(() => Number(step(x, y).item()));
}

/** @typedef {(images: tf.Tensor, labels: tf.Tensor) => tf.Tensor} Step */

/** @type {import('./networks.mjs').Trainer} */
export const trainer = (problem) => trainerWith(problem, tf.function);
