/**
 * Eager tensors alone: dtypes, creation, elementwise ops and casts. CMakeLists.txt lists the op families behind them.
 * @packageDocumentation
 */

import '../api/elementwise-methods.js';

export * from '../api/casts.js';
export * from '../api/creation.js';
export * from '../api/elementwise.js';
export { type Explanation, explain } from '../api/explain.js';
export type { Methods } from '../api/method-types.js';
export { rank, reshape, shape, size } from '../api/shapes.js';
export { type Algorithm, type StochasticCastOptions, stochasticCast, stochasticCastToInt } from '../api/stochastic.js';
export type * from '../graph/operand-types.js';
export * from '../runtime/data-type.js';
export { asDType, type DTypeInfo, dtypeInfo, numericDTypes } from '../runtime/dtypes.js';
export { type ErrorCode, type ErrorContext, type ErrorFields, TensorcastError } from '../runtime/errors.js';
export * from '../runtime/memory.js';
export { keep, tidy } from '../runtime/scope.js';
export { Tensor } from '../runtime/tensor.js';
export type { Complex, Scalar, TypedArray } from '../runtime/values/arrays.js';
export type { NestedArray } from '../runtime/values/decode.js';
