// The peers are left untyped, so that the type check passes without installing them.
declare module '@jax-js/jax';
declare module '@litertjs/core';
declare module '@tensorflow/tfjs-backend-cpu';
declare module '@tensorflow/tfjs-backend-wasm';
declare module '@tensorflow/tfjs-converter';
declare module '@tensorflow/tfjs-core';
declare module '@tensorflow/tfjs-core/dist/register_all_gradients.js';
declare module 'numpy-ts/core';
declare module 'onnxruntime-web/wasm';
