export { type LoadModelOptions, loadModel } from './load-model.js';
export { Model } from './model.js';
export { Sequential } from './sequential.js';
