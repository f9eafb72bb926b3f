// tensorcast on two threads, for both races.
import * as tf from 'tensorcast/threads';
import { loaderFor } from '../models/loader.mjs';

await tf.startThreads(2);

// Each entry point declares its own classes, so their types do not match.
export const loadModel = loaderFor(/** @type {import('./contender.js').Untyped} */ (tf));

/** @type {import('./contender.js').Contender<tf.Tensor>} */
export const contender = {
  upload: (values, side) => tf.constant(values, undefined, [side, side]),
  read: (result) => /** @type {ArrayLike<number>} */ (result.data()),
  free: (tensor) => tensor.dispose(),
  works: {
    stochasticCast: (x) => tf.stochasticCast(x, 'int8', { seed: [1, 2] }),
    matmul: (a, b) => tf.matmul(a, b),
  },
};
