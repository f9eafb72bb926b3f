// tf.keras.
export * as activations from './activations.js';
export { Input, type InputOptions } from './base/input.js';
export { Layer } from './base/layer.js';
export { KerasTensor } from './base/symbolic.js';
export * as constraints from './constraints.js';
export * as initializers from './initializers.js';
export * as layers from './layers/index.js';
export { type EvaluateOptions, Model } from './model.js';
export * as models from './models.js';
export * as regularizers from './regularizers.js';
export { Sequential } from './sequential.js';
export * as callbacks from './training/callbacks.js';
export type { CompileOptions, Logs } from './training/compile.js';
export type { Batches, Samples } from './training/data.js';
export type { FitOptions, History } from './training/fit-options.js';
export * as losses from './training/losses.js';
export * as metrics from './training/metrics/index.js';
export * as optimizers from './training/optimizers.js';
