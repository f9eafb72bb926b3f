import * as tf from 'tensorcast';

/** @type {import('./contender.js').Contender<tf.Tensor>} */
export const contender = {
  upload: (values, side) => tf.constant(values, undefined, [side, side]),
  read: (result) => /** @type {ArrayLike<number>} */ (result.data()),
  free: (tensor) => tensor.dispose(),
  works: {
    stochasticCast: (x) => tf.stochasticCast(x, 'int8', { seed: [1, 2] }),
    uniform: (x) => tf.random.uniform(x.shape),
    divideInt32: (a, b) => tf.divide(a, b),
    divide: (a, b) => tf.divide(a, b),
    onesLike: (x) => tf.onesLike(x),
    castFloat16: (x) => tf.cast(x, 'float16'),
    castInt8: (x) => tf.cast(x, 'int8'),
    reduceSum: (x) => tf.reduceSum(x),
    matmul: (a, b) => tf.matmul(a, b),
    matmulFloat64: (a, b) => tf.matmul(a, b),
    add: (a, b) => tf.add(a, b),
    exp: (x) => tf.exp(x),
    tanh: (x) => tf.tanh(x),
    softmax: (x) => tf.softmax(x),
    transpose: (x) => tf.transpose(x),
    sumAxis0: (x) => tf.reduceSum(x, 0),
    sumAxis1: (x) => tf.reduceSum(x, 1),
    quantize: (x) => tf.tidy(() => tf.quantize(x, 'int8').values),
  },
};
