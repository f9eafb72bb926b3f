// jax-js has no int8, and no float16 in wasm. Its roundings to int8 stop at int32; plain casts are left out.
// It runs on one thread where there is no SharedArrayBuffer or no Worker, as in both engines here.
import { defaultDevice, init, jit, nn, numpy as np, random } from '@jax-js/jax';

// It names Float16Array on the way to making a float64 array, and Node 20 has none.
Object.assign(globalThis, { Float16Array: globalThis.Float16Array ?? class {} });
await init('wasm');
defaultDevice('wasm');

/** @typedef {import('../race/contender.js').Untyped} JaxArray */

/** Arrays are lazy, and `blockUntilReady` alone leaves constants and views so. @param {JaxArray} array */
function force(array) {
  array._realizeSource();
  return array.blockUntilReady();
}

/** @param {(...arrays: JaxArray[]) => JaxArray} rule */
function compiled(rule) {
  const run = jit(rule);
  // An op consumes its arguments; `ref` lends them.
  return (/** @type {JaxArray[]} */ ...inputs) => force(run(...inputs.map((input) => input.ref)));
}

/**
 * The key is an argument, or `jit` would fold the draws into a constant.
 * @param {(key: JaxArray, x: JaxArray) => JaxArray} rule
 */
function seeded(rule) {
  const run = compiled(rule);
  /** @type {JaxArray} */
  let key;
  return (/** @type {JaxArray} */ x) => {
    key ??= random.key(1);
    return run(key, x);
  };
}

/** @type {import('../race/contender.js').Contender<JaxArray>} */
export const contender = {
  upload: (values, side) => np.array(values, { shape: [side, side] }),
  read: (result) => result.ref.dataSync(),
  free: (array) => array.dispose(),
  works: {
    stochasticCast: seeded((key, x) =>
      np.clip(np.floor(x.add(random.uniform(key, x.shape))), -128, 127).astype(np.int32),
    ),
    uniform: seeded((key, x) => random.uniform(key, x.shape)),
    divideInt32: compiled((a, b) => np.divide(a.astype(np.float64), b.astype(np.float64))),
    divide: compiled((a, b) => np.divide(a, b)),
    // Under `jit` this would be one cached constant, not a fresh result.
    onesLike: (x) => force(np.onesLike(x.ref)),
    reduceSum: compiled((x) => np.sum(x)),
    matmul: compiled((a, b) => np.matmul(a, b)),
    matmulFloat64: compiled((a, b) => np.matmul(a, b)),
    add: compiled((a, b) => np.add(a, b)),
    exp: compiled((x) => np.exp(x)),
    tanh: compiled((x) => np.tanh(x)),
    softmax: compiled((x) => nn.softmax(x)),
    transpose: compiled((x) => np.transpose(x)),
    sumAxis0: compiled((x) => np.sum(x, 0)),
    sumAxis1: compiled((x) => np.sum(x, 1)),
    quantize: compiled((x) => np.round(x.ref.mul(np.divide(127, np.max(np.abs(x))))).astype(np.int32)),
  },
};
