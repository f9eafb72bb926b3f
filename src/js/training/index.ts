export {
  type CheckpointOptions,
  type RestoreOptions,
  restoreCheckpoint,
  type SaveOptions,
  saveCheckpoint,
} from './checkpoints/checkpoint.js';
export { type ReadCheckpointOptions, readTensorFlowCheckpoint } from './checkpoints/tensorflow.js';
export { customGradient, type GradientFunction } from './custom-gradient.js';
export { type GradientsOptions, gradients, type Nodes } from './gradients.js';
export type { Nested } from './nesting.js';
export * as optimizers from './optimizers/index.js';
export { type ClipByNormOptions, clipByGlobalNorm, clipByNorm, stopGradient } from './shaping.js';
export { type Differentiable, type GradientOptions, GradientTape, type TapeOptions } from './tape.js';
export { type Feedable, type TracedFunction, traceFunction as function, traceFunction } from './tracing/function.js';
