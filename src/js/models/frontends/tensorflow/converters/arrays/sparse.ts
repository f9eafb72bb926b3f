import { bind, bindAll } from '../../../../../graph/dispatch/bind.js';
import type { Attrs, Converters } from '../converter.js';

/** In the order of the core's Partition. */
const PARTITIONS = ['FIRST_DIM_SIZE', 'VALUE_ROWIDS', 'ROW_SPLITS'];

function partitionsOf(attrs: Attrs): number[] {
  const kinds = attrs.texts('row_partition_types').map((name) => PARTITIONS.indexOf(name));
  return kinds.includes(-1) ? attrs.fail(`a row partition must be one of ${PARTITIONS.join(', ')}`) : kinds;
}

export const sparseConverters = (): Converters => ({
  SparseToDense: ([indices, shape, values, fallback], attrs) =>
    bind('sparse.scatter', [values, fallback, indices, shape], { ordered: attrs.bool('validate_indices') }),
  SparseReshape: (inputs) => bindAll('sparse.reshape', inputs),
  SparseFillEmptyRows: ([indices, values, shape, fallback]) =>
    bindAll('sparse.fillEmptyRows', [values, fallback, indices, shape]),
  SparseSegmentSum: ([data, indices, ids]) => bind('segmentSum', [bind('gather', [data, indices, 0]), ids]),
  SparseSegmentMean: ([data, indices, ids]) => bind('segmentMean', [bind('gather', [data, indices, 0]), ids]),
  RaggedTensorToTensor: ([shape, values, fallback, ...partitions], attrs) =>
    bind('ragged.toDense', [values, fallback, shape, ...partitions], { partitions: partitionsOf(attrs) }),
});
