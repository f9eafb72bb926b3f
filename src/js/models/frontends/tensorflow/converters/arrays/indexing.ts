import { bind, bindAll, type Value } from '../../../../../graph/dispatch/bind.js';
import type { Attrs, Converters } from '../converter.js';

const policyOf = (attrs: Attrs): { ignoresBadIndices: boolean } => ({
  ignoresBadIndices: attrs.text('bad_indices_policy') === 'IGNORE',
});

function scatter(op: string, target: Value, indices: Value, updates: Value, attrs: Attrs): Value {
  return bind(op, [target, updates, indices], policyOf(attrs));
}

function bucketize(x: Value, boundaries: number[], attrs: Attrs): Value {
  if (boundaries.some((boundary, i) => boundary < boundaries[i - 1])) attrs.fail('the boundaries must rise');
  // TensorFlow compares integers with them in float32.
  const dtype = x.dtype === 'float64' ? 'float64' : 'float32';
  const operands = [Float32Array.from(boundaries), x].map((operand) => bind('cast', [operand], { dtype }));
  return bind('searchSorted', operands, { right: true });
}

export const indexingConverters = (): Converters => ({
  Gather: (inputs) => bind('gather', [...inputs, 0]),
  GatherV2: (inputs, attrs) => bind('gather', inputs, { batchDims: attrs.int('batch_dims') }),
  GatherNd: (inputs, attrs) => bind('gatherNd', inputs, policyOf(attrs)),
  ScatterNd: ([indices, updates, shape], attrs) =>
    scatter('scatterAdd', bind('zeros', [shape], { dtype: updates.type }), indices, updates, attrs),
  TensorScatterUpdate: ([x, indices, updates], attrs) => scatter('scatterUpdate', x, indices, updates, attrs),
  TensorScatterAdd: ([x, indices, updates], attrs) => scatter('scatterAdd', x, indices, updates, attrs),
  Where: (inputs) => bind('nonZero', inputs),
  Unique: (inputs, attrs) => bindAll('unique', inputs, { dtype: attrs.dtype('out_idx') }),
  TopKV2: (inputs, attrs) => bindAll('topK', inputs, { dtype: attrs.dtype('index_type') }),
  LowerBound: (inputs, attrs) => bind('searchSorted', inputs, { dtype: attrs.dtype('out_type') }),
  UpperBound: (inputs, attrs) => bind('searchSorted', inputs, { dtype: attrs.dtype('out_type'), right: true }),
  Bucketize: ([x], attrs) => bucketize(x, attrs.floats('boundaries'), attrs),
  InvertPermutation: (inputs) => bind('invertPermutation', inputs),
});
