// What one would write without a library. Each loop is spelt out, so that the engine compiles it for one array type.
import { encodeFloat16, widenFloat16 } from './float16.mjs';

/** @typedef {import('./works.mjs').Values} Values */

/** @param {Values} a @param {Values} b @param {Values} out */
function multiplyInto(a, b, out) {
  const side = Math.sqrt(a.length);
  for (let row = 0; row < a.length; row += side) {
    for (let k = 0; k < side; k++) {
      const factor = a[row + k];
      for (let column = 0; column < side; column++) out[row + column] += factor * b[k * side + column];
    }
  }
  return out;
}

/** @type {import('./contender.js').Contender<import('./contender.js').Untyped>} */
export const contender = {
  upload: (values) => values,
  read: widenFloat16,
  free() {},
  works: {
    stochasticCast: (x) => {
      const out = new Int8Array(x.length);
      for (let i = 0; i < x.length; i++) out[i] = Math.max(-128, Math.min(127, Math.floor(x[i] + Math.random())));
      return out;
    },
    uniform: (x) => {
      const out = new Float32Array(x.length);
      for (let i = 0; i < out.length; i++) out[i] = Math.random();
      return out;
    },
    divideInt32: (a, b) => {
      const out = new Float64Array(a.length);
      for (let i = 0; i < a.length; i++) out[i] = a[i] / b[i];
      return out;
    },
    divide: (a, b) => {
      const out = new Float32Array(a.length);
      for (let i = 0; i < a.length; i++) out[i] = a[i] / b[i];
      return out;
    },
    onesLike: (x) => new Float32Array(x.length).fill(1),
    castFloat16: (x) => {
      if (typeof Float16Array === 'function') return new Float16Array(x);
      const out = new Uint16Array(x.length);
      for (let i = 0; i < x.length; i++) out[i] = encodeFloat16(x[i]);
      return out;
    },
    castInt8: (x) => {
      const out = new Int8Array(x.length);
      for (let i = 0; i < x.length; i++) out[i] = x[i];
      return out;
    },
    reduceSum: (x) => {
      let total = 0;
      for (let i = 0; i < x.length; i++) total += x[i];
      return Float32Array.of(total);
    },
    matmul: (a, b) => multiplyInto(a, b, new Float32Array(a.length)),
    matmulFloat64: (a, b) => multiplyInto(a, b, new Float64Array(a.length)),
    add: (a, b) => {
      const out = new Float32Array(a.length);
      for (let i = 0; i < a.length; i++) out[i] = a[i] + b[i];
      return out;
    },
    exp: (x) => {
      const out = new Float32Array(x.length);
      for (let i = 0; i < x.length; i++) out[i] = Math.exp(x[i]);
      return out;
    },
    tanh: (x) => {
      const out = new Float32Array(x.length);
      for (let i = 0; i < x.length; i++) out[i] = Math.tanh(x[i]);
      return out;
    },
    softmax: (x) => {
      const side = Math.sqrt(x.length);
      const out = new Float32Array(x.length);
      for (let row = 0; row < x.length; row += side) {
        let largest = Number.NEGATIVE_INFINITY;
        let total = 0;
        for (let i = row; i < row + side; i++) if (x[i] > largest) largest = x[i];
        for (let i = row; i < row + side; i++) {
          out[i] = Math.exp(x[i] - largest);
          total += out[i];
        }
        for (let i = row; i < row + side; i++) out[i] /= total;
      }
      return out;
    },
    transpose: (x) => {
      const side = Math.sqrt(x.length);
      const out = new Float32Array(x.length);
      for (let row = 0; row < side; row++) {
        for (let column = 0; column < side; column++) out[row * side + column] = x[column * side + row];
      }
      return out;
    },
    sumAxis0: (x) => {
      const side = Math.sqrt(x.length);
      const out = new Float32Array(side);
      for (let row = 0; row < x.length; row += side) {
        for (let column = 0; column < side; column++) out[column] += x[row + column];
      }
      return out;
    },
    sumAxis1: (x) => {
      const side = Math.sqrt(x.length);
      const out = new Float32Array(side);
      for (let row = 0; row < side; row++) {
        let total = 0;
        for (let column = 0; column < side; column++) total += x[row * side + column];
        out[row] = total;
      }
      return out;
    },
    quantize: (x) => {
      let largest = 0;
      for (let i = 0; i < x.length; i++) if (Math.abs(x[i]) > largest) largest = Math.abs(x[i]);
      const out = new Int8Array(x.length);
      for (let i = 0; i < x.length; i++) out[i] = Math.floor(x[i] * (127 / largest) + 0.5);
      return out;
    },
  },
};
