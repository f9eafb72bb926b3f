/**
 * TensorFlow's dtypes and numbers, in the browser and Node.
 * @packageDocumentation
 */

export * from './data-type.js';
export { asDType, type DTypeInfo, dtypeInfo, numericDTypes } from './dtypes.js';
export { type ErrorCode, TensorcastError } from './errors.js';
export { type Explanation, explain } from './explain.js';
export { fromJSON } from './from-json.js';
export * from './graph/control-flow.js';
export type { FeedKey, Feeds, FeedValue } from './graph/feeds.js';
export type { Fetched, Fetches } from './graph/fetches.js';
export { Graph } from './graph/graph.js';
export { type AnyNode, GraphNode, type PartialShape, SparseNode } from './graph/node.js';
export {
  type PlaceholderArguments,
  placeholder,
  placeholderWithDefault,
  sparsePlaceholder,
} from './graph/placeholders.js';
export type { ProfileEntry } from './graph/profile.js';
export { type RunOptions, Session } from './graph/session.js';
export * from './graph/variable.js';
export * from './io/index.js';
export * from './memory.js';
export * from './models/index.js';
export * from './ops/index.js';
export { dispose, keep, tidy } from './scope.js';
export * from './shrink/index.js';
export { Tensor } from './tensor.js';
export * from './training/index.js';
export type { Complex, Scalar, TypedArray } from './values/arrays.js';
export type { NestedArray } from './values/decode.js';
export type { JsonScalar, JsonValues, TensorJson } from './values/json.js';
export type { SparseValue } from './values/sparse.js';
