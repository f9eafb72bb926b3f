import * as np from 'numpy-ts/core';

// Once its pool is full, numpy-ts falls back to JavaScript without a word.
np.configureWasm({ maxMemory: 2 ** 30 });

/** @typedef {import('../race/contender.js').Untyped} NDArray */

/**
 * Passes `first` through `steps`, freeing every array but the last.
 * @param {NDArray} first
 * @param {((array: NDArray) => NDArray)[]} steps
 */
function chain(first, ...steps) {
  let array = first;
  for (const step of steps) {
    const next = step(array);
    array.dispose();
    array = next;
  }
  return array;
}

const generator = np.random.default_rng(1);
/** Its generators draw float64 only. @param {number[]} shape */
const uniform = (shape) => chain(generator.random(shape), (draws) => draws.astype('float32'));

/** @type {import('../race/contender.js').Contender<NDArray>} */
export const contender = {
  upload(values, side) {
    const array = np.zeros([side, side], values.constructor.name.replace('Array', '').toLowerCase());
    array.data.set(values);
    return array;
  },
  read: (result) => (typeof result === 'number' ? [result] : result.data),
  free: (array) => array.dispose?.(),
  works: {
    stochasticCast: (x) =>
      chain(
        uniform(x.shape),
        (draws) => np.add(x, draws),
        np.floor,
        (whole) => np.clip(whole, -128, 127),
        (clipped) => clipped.astype('int8'),
      ),
    uniform: (x) => uniform(x.shape),
    divideInt32: (a, b) => np.divide(a, b),
    divide: (a, b) => np.divide(a, b),
    onesLike: (x) => np.ones_like(x),
    castFloat16: (x) => x.astype('float16'),
    castInt8: (x) => x.astype('int8'),
    reduceSum: (x) => np.sum(x),
    matmul: (a, b) => np.matmul(a, b),
    matmulFloat64: (a, b) => np.matmul(a, b),
    add: (a, b) => np.add(a, b),
    exp: (x) => np.exp(x),
    tanh: (x) => np.tanh(x),
    softmax: (x) =>
      chain(
        np.max(x, 1, true),
        (largest) => np.subtract(x, largest),
        np.exp,
        (powers) => chain(np.sum(powers, 1, true), (totals) => np.divide(powers, totals)),
      ),
    // `transpose` alone is a view.
    transpose: (x) => chain(np.transpose(x), np.ascontiguousarray),
    sumAxis0: (x) => np.sum(x, 0),
    sumAxis1: (x) => np.sum(x, 1),
    quantize: (x) =>
      chain(np.multiply(x, 127 / Math.max(np.max(x), -np.min(x))), np.rint, (whole) => whole.astype('int8')),
  },
};
