import { bind, type Value } from '../../../../../graph/dispatch/bind.js';
import * as ops from '../../../../../lib/ops.js';
import type { OpName } from '../../../../../runtime/core/op-table.js';
import type { Attrs, Converters } from '../converter.js';

const policyOf = (attrs: Attrs): { ignoresBadIndices: boolean } => ({
  ignoresBadIndices: attrs.text('bad_indices_policy') === 'IGNORE',
});

function scatter(op: OpName, target: Value, indices: Value, updates: Value, attrs: Attrs): Value {
  return bind(op, [target, updates, indices], policyOf(attrs));
}

function bucketize(x: Value, boundaries: number[], attrs: Attrs): Value {
  if (boundaries.some((boundary, i) => boundary < boundaries[i - 1])) attrs.fail('the boundaries must rise');
  // TensorFlow compares integers with them in float32.
  const dtype = x.dtype === 'float64' ? 'float64' : 'float32';
  const operands = [Float32Array.from(boundaries), x].map((operand) => ops.cast(operand, { dtype }));
  return bind('searchSorted', operands, { right: true });
}

export const indexingConverters = (): Converters => ({
  Gather: (inputs) => bind('gather', [...inputs, 0]),
  GatherV2: ([x, indices, axis], attrs) => ops.gather(x, indices, axis, { batchDims: attrs.int('batch_dims') }),
  GatherNd: ([x, indices], attrs) => ops.gatherNd(x, indices, policyOf(attrs)),
  ScatterNd: ([indices, updates, shape], attrs) =>
    scatter('scatterAdd', ops.zeros(shape, { dtype: updates.type }), indices, updates, attrs),
  TensorScatterUpdate: ([x, indices, updates], attrs) => scatter('scatterUpdate', x, indices, updates, attrs),
  TensorScatterAdd: ([x, indices, updates], attrs) => scatter('scatterAdd', x, indices, updates, attrs),
  Where: ([x]) => ops.nonZero(x),
  Unique: ([x], attrs) => ops.unique(x, { dtype: attrs.dtype('out_idx') }),
  TopKV2: ([x, k], attrs) => ops.topK(x, k, { dtype: attrs.dtype('index_type') }),
  LowerBound: ([rows, values], attrs) => ops.searchSorted(rows, values, { dtype: attrs.dtype('out_type') }),
  UpperBound: ([rows, values], attrs) =>
    ops.searchSorted(rows, values, { dtype: attrs.dtype('out_type'), right: true }),
  Bucketize: ([x], attrs) => bucketize(x, attrs.floats('boundaries'), attrs),
  InvertPermutation: ([order]) => ops.invertPermutation(order),
});
