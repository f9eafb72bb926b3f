/**
 * Eager tensors alone: dtypes, creation, elementwise ops and casts. CMakeLists.txt lists the op families behind them.
 * @packageDocumentation
 */

import '../ops/elementwise-methods.js';

export * from '../data-type.js';
export { asDType, type DTypeInfo, dtypeInfo, numericDTypes } from '../dtypes.js';
export { type ErrorCode, TensorcastError } from '../errors.js';
export { type Explanation, explain } from '../explain.js';
export * from '../memory.js';
export * from '../ops/casts.js';
export * from '../ops/creation.js';
export * from '../ops/elementwise.js';
export { rank, reshape, shape, size } from '../ops/shapes.js';
export { type Algorithm, type StochasticCastOptions, stochasticCast, stochasticCastToInt } from '../ops/stochastic.js';
export type * from '../ops/types.js';
export { keep, tidy } from '../scope.js';
export { Tensor } from '../tensor.js';
export type { Complex, Scalar, TypedArray } from '../values/arrays.js';
export type { NestedArray } from '../values/decode.js';
