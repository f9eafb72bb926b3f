// The ops whose results are sparse or ragged: sets, crosses, CTC's decoders and the moves of ragged tensors.

import type { Value } from '../../../../graph/dispatch/bind.js';
import { SPARSE_PARTS, type SparseValue } from '../../../../graph/sparse-value.js';
import { conjugate } from '../../../../lib/algebra.js';
import { adjoint } from '../../../../lib/matrices.js';
import * as ops from '../../../../lib/ops.js';
import { inDType } from '../../../../lib/scalars.js';
import {
  type Column,
  type Crosser,
  cross,
  denseColumn,
  hashing,
  joining,
  raggedColumn,
  sparseColumn,
  toBucket,
} from '../../../../lib/sparse/cross.js';
import { type Decoded, decodeByBeamSearch, decodeGreedily } from '../../../../lib/sparse/ctc.js';
import { sparseConcat, sparseReduceSum, sparseReorder, sparseSlice } from '../../../../lib/sparse/moves.js';
import { raggedGather, raggedRange, raggedToSparse } from '../../../../lib/sparse/ragged.js';
import { combineSets, SET_OPERATIONS, type Sets, setSizes } from '../../../../lib/sparse/sets.js';
import type { Attrs, Converter, Converters } from '../converters/converter.js';

const sparseOf = ([indices, values, denseShape]: Value[]): SparseValue<Value> => ({ indices, values, denseShape });
/** TensorFlow lists all the indices, then all the values, and then all the shapes. */
const partsOf = (...tensors: SparseValue<Value>[]): Value[] =>
  SPARSE_PARTS.flatMap((part) => tensors.map((sparse) => sparse[part]));

function takeSparse(inputs: Value[], count: number, attrs: Attrs): SparseValue<Value>[] {
  if (count < 0 || inputs.length < 3 * count) attrs.fail(`it lacks the inputs of ${count} sparse tensors`);
  const [indices, values, shapes] = [0, 1, 2].map(() => inputs.splice(0, count));
  return indices.map((_, i) => sparseOf([indices[i], values[i], shapes[i]]));
}

const setOperation = (a: Sets, b: Sets, attrs: Attrs): Value[] =>
  partsOf(combineSets(attrs.oneOf('set_operation', SET_OPERATIONS), a, b, attrs.bool('validate_indices')));

const crosserOf = (attrs: Attrs): Crosser =>
  attrs.bool('hashed_output') ? hashing(attrs.bigint('num_buckets'), attrs.bigint('hash_key')) : joining('_X_');

function sparseCross(inputs: Value[], attrs: Attrs, crosser: Crosser): Value[] {
  const sparse = takeSparse(inputs, attrs.int('N'), attrs).map(sparseColumn);
  return partsOf(cross([...sparse, ...inputs.map(denseColumn)], crosser));
}

const saltedCross: Converter = (inputs, attrs) => {
  const [buckets, isStrong, salt] = inputs.splice(-3);
  const feature = (values: Value): Value =>
    values.dtype === 'string'
      ? ops.where(isStrong, ops.stringsHash(values, salt, { algorithm: 'sip' }), ops.stringsHash(values))
      : attrs.fail('of integers', 'UNSUPPORTED_OP');
  return sparseCross(inputs, attrs, { feature, combine: (hashes) => toBucket(hashes, buckets) });
};

const raggedCross: Converter = (inputs, attrs) => {
  const [values, splits] = [0, 1].map(() => inputs.splice(0, attrs.dtypes('ragged_values_types').length));
  const sparse = takeSparse(inputs, attrs.int('Nsparse'), attrs).map(sparseColumn);
  const byKind: Record<string, Column[] | undefined> = {
    R: splits.map((each, i) => raggedColumn(values[i], each)),
    S: sparse,
    D: inputs.map(denseColumn),
  };
  const columns = Array.from(
    attrs.text('input_order'),
    (kind) => byKind[kind]?.shift() ?? attrs.fail('input_order does not fit its inputs'),
  );
  const crossed = cross(columns, crosserOf(attrs));
  return [crossed.values, inDType(crossed.splits, attrs.dtype('out_row_splits_type'))];
};

const decodedParts = ({ paths, scores }: Decoded): Value[] => [...partsOf(...paths), scores];

export const converters = (): Converters => ({
  DenseToDenseSetOperation: ([a, b], attrs) => setOperation(a, b, attrs),
  DenseToSparseSetOperation: ([a, ...b], attrs) => setOperation(a, sparseOf(b), attrs),
  SparseToSparseSetOperation: (inputs, attrs) => setOperation(sparseOf(inputs), sparseOf(inputs.slice(3)), attrs),
  SetSize: (inputs, attrs) => setSizes(sparseOf(inputs), attrs.bool('validate_indices')),
  SparseCross: (inputs, attrs) => sparseCross(inputs, attrs, crosserOf(attrs)),
  SparseCrossV2: (inputs, attrs) => sparseCross(inputs.slice(0, -1), attrs, joining(inputs[inputs.length - 1])),
  SparseCrossHashed: saltedCross,
  RaggedCross: raggedCross,
  CTCGreedyDecoder: ([logits, lengths], attrs) =>
    decodedParts(decodeGreedily(logits, lengths, attrs.bool('merge_repeated'), attrs.int('blank_index'))),
  CTCBeamSearchDecoder: ([logits, lengths], attrs) =>
    decodedParts(
      decodeByBeamSearch(
        logits,
        lengths,
        attrs.int('beam_width'),
        attrs.int('top_paths'),
        attrs.bool('merge_repeated'),
      ),
    ),
  RaggedTensorToSparse: (inputs, attrs) =>
    inputs.length > 1
      ? raggedToSparse(inputs[inputs.length - 1], inputs.slice(0, -1))
      : attrs.fail('it has no row splits'),
  RaggedGather: (inputs, attrs) => {
    const [values, indices] = inputs.splice(-2);
    const rank = attrs.int('OUTPUT_RAGGED_RANK');
    if (inputs.length === 0 || rank !== (indices.shape?.length ?? 1) + inputs.length - 1)
      attrs.fail('with indices of an unknown rank', 'UNSUPPORTED_OP');
    return raggedGather(values, inputs, indices, rank);
  },
  RaggedRange: ([starts, limits, deltas], attrs) => {
    const [splits, values] = raggedRange(starts, limits, deltas);
    return [inDType(splits, attrs.dtype('Tsplits')), values];
  },
  SparseReorder: (inputs) => partsOf(sparseReorder(sparseOf(inputs))).slice(0, 2),
  SparseConcat: (inputs, attrs) =>
    partsOf(sparseConcat(takeSparse(inputs, Math.max(attrs.int('N'), 1), attrs), attrs.int('concat_dim'))),
  SparseSlice: (inputs) => partsOf(sparseSlice(sparseOf(inputs), inputs[3], inputs[4])),
  SparseReduceSum: (inputs, attrs) => sparseReduceSum(sparseOf(inputs), inputs[3], attrs.bool('keep_dims')),
  UniqueWithCounts: ([x], attrs) => {
    const [distinct, places] = ops.unique(x, { dtype: attrs.dtype('out_idx') });
    return [distinct, places, ops.unsortedSegmentSum(ops.onesLike(places), places, ops.size(distinct))];
  },
  SparseTensorDenseMatMul: ([indices, values, shape, dense], attrs) => {
    const [rowAxis, innerAxis] = attrs.bool('adjoint_a') ? [1, 0] : [0, 1];
    const rows = ops.gather(attrs.bool('adjoint_b') ? adjoint(dense) : dense, ops.gather(indices, innerAxis, 1), 0);
    const terms = ops.multiply(rows, ops.expandDims(rowAxis === 1 ? conjugate(values) : values, 1));
    return ops.unsortedSegmentSum(terms, ops.gather(indices, rowAxis, 1), ops.gather(shape, rowAxis, 0));
  },
});
