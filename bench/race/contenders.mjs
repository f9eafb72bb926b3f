import { fileURLToPath } from 'node:url';

/** @param {string} path */
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

export const peersFolder = here('../peers');

/**
 * @typedef {object} Entry
 * @property {string} id
 * @property {string} title
 * @property {string} module exports its `contender`
 * @property {string} [library] the npm package, if it is a peer
 * @property {string[]} [files] those of that package which a page must find beside its script
 */

/** @type {Entry[]} */
export const contenders = [
  { id: 'tensorcast', title: 'tensorcast', module: here('tensorcast.mjs') },
  { id: 'threads', title: 'Two threads', module: here('threads.mjs') },
  {
    id: 'tfjs',
    title: 'TensorFlow.js',
    module: here('../peers/tfjs.mjs'),
    library: '@tensorflow/tfjs-backend-wasm',
    files: ['dist/tfjs-backend-wasm-simd.wasm'],
  },
  { id: 'jax', title: 'jax-js', module: here('../peers/jax.mjs'), library: '@jax-js/jax' },
  { id: 'numpy', title: 'numpy-ts', module: here('../peers/numpy.mjs'), library: 'numpy-ts' },
  {
    id: 'onnx',
    title: 'onnxruntime-web',
    module: here('../peers/onnx.mjs'),
    library: 'onnxruntime-web',
    files: ['dist/ort-wasm-simd-threaded.wasm'],
  },
  { id: 'loop', title: 'Plain loop', module: here('loop.mjs') },
];
