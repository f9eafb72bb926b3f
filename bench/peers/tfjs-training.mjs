// The gradients come only as modules for a bundler, so the race bundles this file for Node too.
import './tfjs.mjs';
import '@tensorflow/tfjs-core/dist/register_all_gradients.js';
import * as tf from '@tensorflow/tfjs-core';
import { BATCH, BETA1, BETA2, EPSILON, LEARNING_RATE } from '../training/networks.mjs';

/** @type {import('../training/networks.mjs').Trainer} */
export function trainer({ optimizer: name, weights, images, labels }) {
  const [x, y, ...initial] = [images, labels, ...weights].map(({ values, shape }) => tf.tensor(values, shape));
  const variables = initial.map((value) => tf.variable(value));
  const rate = LEARNING_RATE[name];
  const optimizer = name === 'SGD' ? tf.train.sgd(rate) : tf.train.adam(rate, BETA1, BETA2, EPSILON);
  const lossOf = () => {
    let value = x;
    for (let i = 0; i < variables.length; i += 2) {
      const [kernel, bias] = variables.slice(i);
      if (kernel.rank === 4) {
        value = tf.maxPool(tf.relu(tf.add(tf.conv2d(value, kernel, 1, 'valid'), bias)), 2, 2, 'valid');
      } else {
        value = tf.add(tf.matMul(tf.reshape(value, [BATCH, -1]), kernel), bias);
        if (i + 2 < variables.length) value = tf.relu(value);
      }
    }
    return tf.losses.softmaxCrossEntropy(y, value);
  };
  return () => tf.tidy(() => optimizer.minimize(lossOf, true, variables).dataSync()[0]);
}
