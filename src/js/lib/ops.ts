// The core's ops as typed functions: the inputs in order, and then the attributes. Each runs now or adds to a graph.
// Import it as `* as ops`. The attributes' types come from the core's own table, by scripts/lib/op-types.mjs.
export * from './ops/arrays.js';
export * from './ops/elementwise.js';
export * from './ops/images.js';
export * from './ops/quantized.js';
export * from './ops/random.js';
export * from './ops/reductions.js';
export * from './ops/values.js';
