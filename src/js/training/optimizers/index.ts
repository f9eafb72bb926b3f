export * from './algorithms.js';
export type { LearningRate } from './learning-rate.js';
export { Optimizer, type Variables } from './optimizer.js';
export type { OptimizerOptions } from './options.js';
