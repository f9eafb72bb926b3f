export * from './algorithms.js';
export { Optimizer, type Variables } from './optimizer.js';
export type { LearningRate, OptimizerOptions, Schedule } from './options.js';
