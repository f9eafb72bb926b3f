// The whole step is under one `jit`, and the images are NCHW, which is jax-js's own layout.
import './jax.mjs';
import { jit, lax, nn, numpy as np, valueAndGrad } from '@jax-js/jax';
import { BATCH, BETA1, BETA2, EPSILON, LEARNING_RATE } from '../training/networks.mjs';

/** An op consumes its arguments; `ref` lends them. @typedef {import('../race/contender.js').Untyped} JaxArray */

/** @param {JaxArray[]} weights @param {JaxArray} images @param {JaxArray} labels */
function lossOf(weights, images, labels) {
  let value = images;
  for (let i = 0; i < weights.length; i += 2) {
    const [kernel, bias] = weights.slice(i);
    if (kernel.ndim === 4) {
      const features = nn.relu(lax.conv(value, kernel, [1, 1], 'VALID').add(bias.reshape([-1, 1, 1])));
      value = lax.reduceWindow(features, np.max, [2, 2], [2, 2]);
    } else {
      const rows = value.ndim === 4 ? value.transpose([0, 2, 3, 1]).reshape([BATCH, -1]) : value;
      value = np.matmul(rows, kernel).add(bias);
      if (i + 2 < weights.length) value = nn.relu(value);
    }
  }
  return nn
    .logSoftmax(value)
    .mul(labels)
    .sum()
    .mul(-1 / BATCH);
}

/** @param {JaxArray[]} state the weights and their two means @param {JaxArray} gradient @param {JaxArray} rate */
function adam([weights, oldMean, oldVelocity], gradient, rate) {
  const mean = oldMean.mul(BETA1).add(gradient.ref.mul(1 - BETA1));
  const velocity = oldVelocity.mul(BETA2).add(np.square(gradient).mul(1 - BETA2));
  return [weights.sub(mean.ref.mul(rate).div(np.sqrt(velocity.ref).add(EPSILON))), mean, velocity];
}

/** @type {typeof adam} */
const sgd = ([weights], gradient, rate) => [weights.sub(gradient.mul(rate))];

/** @param {import('../training/networks.mjs').Values} tensor @param {number[]} order of the axes, if there are four */
function upload({ values, shape }, order) {
  const array = np.array(values, { shape });
  if (shape.length < 4) return array;
  const moved = array.transpose(order);
  return np.array(moved.ref.dataSync(), { shape: moved.shape });
}

/** @type {import('../training/networks.mjs').Trainer} */
export function trainer({ optimizer, weights, images, labels }) {
  const [x, y] = [images, labels].map((tensor) => upload(tensor, [0, 3, 1, 2]));
  const isAdam = optimizer === 'Adam';
  let states = weights.map((tensor) => {
    const array = upload(tensor, [3, 2, 0, 1]);
    return isAdam ? [array, np.zeros(array.shape), np.zeros(array.shape)] : [array];
  });
  /** @param {JaxArray[][]} before @param {JaxArray} inputs @param {JaxArray} targets @param {JaxArray} rate */
  const advance = (before, inputs, targets, rate) => {
    const [loss, gradients] = valueAndGrad(lossOf)(
      before.map(([array]) => array.ref),
      inputs,
      targets,
    );
    return [loss, before.map((state, i) => (isAdam ? adam : sgd)(state, gradients[i], rate.ref))];
  };
  const step = jit(advance);
  let count = 0;
  return async () => {
    count++;
    const correction = isAdam ? Math.sqrt(1 - BETA2 ** count) / (1 - BETA1 ** count) : 1;
    const [loss, next] = step(states, x.ref, y.ref, np.array(Float32Array.of(LEARNING_RATE[optimizer] * correction)));
    states = next;
    for (const [array] of states) await array.blockUntilReady();
    return loss.dataSync()[0];
  };
}
