// TensorFlow.js has no int8, float16 or float64. Its roundings to int8 stop at int32; plain casts are left out.
import { setThreadsCount } from '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';

tf.enableProdMode();
tf.env().set('WASM_HAS_MULTITHREAD_SUPPORT', false);
setThreadsCount(1);
if (!(await tf.setBackend('wasm'))) throw new Error('the wasm backend did not start');

/** @type {import('../race/contender.js').Contender<import('../race/contender.js').Untyped>} */
export const contender = {
  upload: (values, side) => tf.tensor(values, [side, side]),
  read: (result) => result.dataSync(),
  free: (tensor) => tensor.dispose(),
  works: {
    stochasticCast: (x) =>
      tf.tidy(() => tf.cast(tf.clipByValue(tf.floor(tf.add(x, tf.randomUniform(x.shape))), -128, 127), 'int32')),
    uniform: (x) => tf.randomUniform(x.shape),
    divide: (a, b) => tf.div(a, b),
    onesLike: (x) => tf.onesLike(x),
    reduceSum: (x) => tf.sum(x),
    matmul: (a, b) => tf.matMul(a, b),
    add: (a, b) => tf.add(a, b),
    exp: (x) => tf.exp(x),
    tanh: (x) => tf.tanh(x),
    softmax: (x) => tf.softmax(x),
    transpose: (x) => tf.transpose(x),
    sumAxis0: (x) => tf.sum(x, 0),
    sumAxis1: (x) => tf.sum(x, 1),
    quantize: (x) => tf.tidy(() => tf.cast(tf.round(tf.mul(x, tf.div(127, tf.max(tf.abs(x))))), 'int32')),
  },
};
