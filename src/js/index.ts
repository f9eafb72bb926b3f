/**
 * TensorFlow's dtypes and numbers, in the browser and Node.
 * @packageDocumentation
 */
import * as random from './random/index.js';

export * from './data-type.js';
export { asDType, type DTypeInfo, dtypeInfo, numericDTypes } from './dtypes.js';
export { type ErrorCode, TensorcastError } from './errors.js';
export { type Explanation, explain } from './explain.js';
export type { FeedKey, Feeds, FeedValue } from './graph/feeds.js';
export type { Fetched, Fetches } from './graph/fetches.js';
export { Graph } from './graph/graph.js';
export { type AnyNode, GraphNode, type PartialShape, SparseNode } from './graph/node.js';
export { placeholder, placeholderWithDefault, sparsePlaceholder } from './graph/placeholders.js';
export { Session } from './graph/session.js';
export * from './graph/variable.js';
export * from './io/index.js';
export * from './memory.js';
export * from './ops/casts.js';
export { type Comparison, compare } from './ops/compare.js';
export * from './ops/creation.js';
export * from './ops/elementwise.js';
export * from './ops/matmul.js';
export * from './ops/quantization.js';
export * from './ops/reductions.js';
export * from './ops/shapes.js';
export { type SparseValue, sparseToDense } from './ops/sparse.js';
export { type Algorithm, type StochasticCastOptions, stochasticCast, stochasticCastToInt } from './ops/stochastic.js';
export type * from './ops/types.js';
export type { RandomOp, StatelessRandomOp } from './random/distributions.js';
export { keep, tidy } from './scope.js';
export { Tensor } from './tensor.js';
export type { Complex, Scalar, TypedArray } from './values/arrays.js';
export type { NestedArray } from './values/decode.js';
export { random };
