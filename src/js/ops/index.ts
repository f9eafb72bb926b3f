import * as random from '../random/index.js';

export type { RandomOp, StatelessRandomOp } from '../random/distributions.js';
export * from './casts.js';
export { type Comparison, compare } from './compare.js';
export * from './creation.js';
export * from './elementwise.js';
export * from './matmul.js';
export * from './quantization.js';
export * from './reductions.js';
export * from './shapes.js';
export * from './sparse.js';
export { type Algorithm, type StochasticCastOptions, stochasticCast, stochasticCastToInt } from './stochastic.js';
export type * from './types.js';
export { random };
