// What every library trains: the same weights, on the same batch, by the same rule.

export const BATCH = 64;
export const CLASSES = 10;
export const LEARNING_RATE = { SGD: 0.01, Adam: 0.001 };
/** Adam's other settings, which are Keras's defaults. */
export const [BETA1, BETA2, EPSILON] = [0.9, 0.999, 1e-7];

/**
 * Each layer has a kernel and a bias, and all but the last have a ReLU. A kernel of rank 4 is a convolution with no
 * padding, followed by a 2 × 2 max pool. The loss is the mean softmax cross-entropy.
 */
export const NETWORKS = {
  dense: {
    title: '784-256-10',
    input: [784],
    kernels: [
      [784, 256],
      [256, CLASSES],
    ],
  },
  convolutional: {
    title: 'Two convolutions, 28 × 28',
    input: [28, 28, 1],
    kernels: [
      [5, 5, 1, 8],
      [5, 5, 8, 16],
      [256, CLASSES],
    ],
  },
};

/**
 * @typedef {{ values: Float32Array, shape: number[] }} Values
 * @typedef {{ optimizer: keyof typeof LEARNING_RATE, weights: Values[], images: Values, labels: Values }} Problem
 *   the weights are each layer's kernel and then its bias, and the labels are one-hot
 * @typedef {(problem: Problem) => () => number | Promise<number>} Trainer
 *   gives a function that takes one step on the resident batch, and reads the loss
 */

/** @param {number[]} shape */
const sizeOf = (shape) => shape.reduce((count, size) => count * size, 1);

/** @param {keyof typeof NETWORKS} network @param {Problem['optimizer']} optimizer @returns {Problem} */
export function problemFor(network, optimizer) {
  let state = 1;
  /** Park and Miller's generator. @param {number[]} shape @param {number} bound @returns {Values} */
  const uniform = (shape, bound) => {
    const values = Float32Array.from({ length: sizeOf(shape) }, () => {
      state = (state * 48271) % 2147483647;
      return (state / 2 ** 30 - 1) * bound;
    });
    return { values, shape };
  };
  const { input, kernels } = NETWORKS[network];
  const weights = kernels.flatMap((shape) => [
    uniform(shape, Math.sqrt(3 / sizeOf(shape.slice(0, -1)))),
    uniform(shape.slice(-1), 0.1),
  ]);
  const labels = Float32Array.from({ length: BATCH * CLASSES }, (_, i) =>
    Number(Math.floor(i / CLASSES) % CLASSES === i % CLASSES),
  );
  return {
    optimizer,
    weights,
    images: uniform([BATCH, ...input], 1),
    labels: { values: labels, shape: [BATCH, CLASSES] },
  };
}
