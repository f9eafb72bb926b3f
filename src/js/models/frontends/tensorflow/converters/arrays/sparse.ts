import * as ops from '../../../../../lib/ops.js';
import type { Attrs, Converters } from '../converter.js';

/** In the order of the core's Partition. */
const PARTITIONS = ['FIRST_DIM_SIZE', 'VALUE_ROWIDS', 'ROW_SPLITS'];

function partitionsOf(attrs: Attrs): number[] {
  const kinds = attrs.texts('row_partition_types').map((name) => PARTITIONS.indexOf(name));
  return kinds.includes(-1) ? attrs.fail(`a row partition must be one of ${PARTITIONS.join(', ')}`) : kinds;
}

export const sparseConverters = (): Converters => ({
  SparseToDense: ([indices, shape, values, fallback], attrs) =>
    ops.sparseScatter(values, fallback, indices, shape, { ordered: attrs.bool('validate_indices') }),
  SparseReshape: ([indices, shape, newShape]) => ops.sparseReshape(indices, shape, newShape),
  SparseFillEmptyRows: ([indices, values, shape, fallback]) =>
    ops.sparseFillEmptyRows(values, fallback, indices, shape),
  SparseSegmentSum: ([data, indices, ids]) => ops.segmentSum(ops.gather(data, indices, 0), ids),
  SparseSegmentMean: ([data, indices, ids]) => ops.segmentMean(ops.gather(data, indices, 0), ids),
  RaggedTensorToTensor: ([shape, values, fallback, ...partitions], attrs) =>
    ops.raggedToDense(values, fallback, shape, partitions, { partitions: partitionsOf(attrs) }),
});
