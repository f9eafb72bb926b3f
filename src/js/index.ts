/**
 * TensorFlow's dtypes and numbers, in the browser and Node.
 * @packageDocumentation
 */

export { type Explanation, explain } from './api/explain.js';
export { fromJSON } from './api/from-json.js';
export * from './api/index.js';
export * from './formats/index.js';
export * from './graph/control-flow.js';
export type { FeedKey, Feeds, FeedValue } from './graph/feeds.js';
export type { Fetched, Fetches } from './graph/fetches.js';
export { Graph } from './graph/graph.js';
export { type AnyNode, type GraphLike, GraphNode, type PartialShape, SparseNode } from './graph/node.js';
export {
  type PlaceholderArguments,
  placeholder,
  placeholderWithDefault,
  sparsePlaceholder,
} from './graph/placeholders.js';
export type { ProfileEntry } from './graph/profile.js';
export { type RunOptions, Session } from './graph/session.js';
export type { SparseValue } from './graph/sparse-value.js';
export * from './graph/variable.js';
export * as keras from './keras/index.js';
export * from './models/index.js';
export * from './runtime/data-type.js';
export { asDType, type DTypeInfo, dtypeInfo, numericDTypes } from './runtime/dtypes.js';
export { type ErrorCode, type ErrorContext, type ErrorFields, TensorcastError } from './runtime/errors.js';
export * from './runtime/memory.js';
export { dispose, keep, tidy } from './runtime/scope.js';
export { Tensor } from './runtime/tensor.js';
export type { Complex, Scalar, TypedArray } from './runtime/values/arrays.js';
export type { NestedArray } from './runtime/values/decode.js';
export type { JsonScalar, JsonValues, TensorJson } from './runtime/values/json.js';
export * from './shrink/index.js';
export * from './training/index.js';
