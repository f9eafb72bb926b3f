// Ops that pick elements by index.

#include <algorithm>
#include <utility>

#include "kernels/movement/copy.h"
#include "kernels/movement/rearrange.h"
#include "kernels/narrow/narrow_weights.h"
#include "ops/families.h"
#include "ops/indexing/tuples.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

constexpr Attribute<int64_t> kBatchDims{"batchDims"};
constexpr Attribute<int64_t> kAxis{"axis", -1};
constexpr Attribute<int64_t> kSequenceAxis{"seqAxis"};
constexpr Attribute<int64_t> kBatchAxis{"batchAxis"};

/// How many leading axes x and the indices share.
int batchAxesOf(const Call& call) {
  const int64_t given = call.get(kBatchDims);
  const int rank = call[1].shape.hasRank() ? call[1].shape.rank() : kMaxRank;
  if (given < -rank || given > rank) {
    fail(ErrorCode::InvalidArgument, "batchDims is {}, but the indices have shape {}", given, call[1].shape);
  }
  return given < 0 ? given + rank : given;
}

/// Inputs: x, indices, axis.
Shape gatherShape(const Call& call) {
  requireDType(call[1], "indices", kIntegers);
  Shape shape = call[0].shape;
  const Shape& indices = call[1].shape;
  int axis = axisOf(call[2], shape.rank());
  if (!shape.hasRank() || !indices.hasRank()) return Shape::unknown();
  const int batchAxes = batchAxesOf(call);
  if (axis == kUnknown) return Shape::unknown(std::max(shape.rank() + indices.rank() - 1 - batchAxes, 0));
  bool fits = batchAxes <= axis;
  for (int shared = 0; fits && shared < batchAxes; ++shared) fits = sizesAgree(shape[shared], indices[shared]);
  if (!fits) {
    fail(ErrorCode::InvalidShape, "shapes {} and {} must share their first {} axes, all before axis {}", shape, indices,
         batchAxes, axis);
  }
  shape.erase(axis);
  for (int own = batchAxes; own < indices.rank(); ++own) shape.insert(axis++, indices[own]);
  return shape;
}

void gatherKernel(const Call& call, const Tensor& result) {
  const Shape& shape = call[0].shape;
  const int axis = axisOf(call[2], shape.rank());
  const size_t length = shape[axis];
  const Tensor wide = converted(call[1], DType::Int64);
  const std::span indices(wide.data<const int64_t>(), wide.size());
  for (const int64_t& index : indices) {
    if (index < 0 || std::cmp_greater_equal(index, length)) {
      fail(ErrorCode::InvalidValue, "index {}, at position {}, is outside [0, {}), the range of axis {}", index,
           indicesOf(&index - indices.data(), wide.shape), length, axis);
    }
  }
  if (const NarrowWeights* table = NarrowWeights::in(call[0])) {
    for (size_t i = 0; i < indices.size(); ++i) table->widenRow(result.data<float>() + i * shape[1], indices[i]);
    return;
  }
  const size_t slabs = shape.product(0, axis);
  const size_t batches = shape.product(0, batchAxesOf(call));
  const size_t count = indices.size() / batches;
  const size_t rowBytes = shape.product(axis + 1, shape.rank()) * widthOf(result.dtype);
  for (size_t slab = 0; slab < slabs; ++slab) {
    gatherRows(result.data() + slab * count * rowBytes, call[0].data() + slab * length * rowBytes, rowBytes,
               &indices[slab / (slabs / batches) * count], count);
  }
}

/// Inputs: x, indices.
void gatherNdKernel(const Call& call, Results& results) {
  const Integers positions = slicePositions(call[0].shape, call[1], call.get(kIgnoresBadIndices), batchAxesOf(call));
  if (positions.empty()) return;
  results[0] = picked(call[0], positions, results[0].shape, results[0].size() / positions.size());
}

/// Inputs: the value that is on, the value that is off, indices, depth.
Shape oneHotShape(const Call& call) {
  requireScalar(call[0], "onValue");
  requireScalar(call[1], "offValue");
  requireDType(call[2], "indices", kIntegers);
  const auto depth = integerOf(call[3], "depth");
  if (depth < 0 && depth) fail(ErrorCode::InvalidArgument, "depth is {}, but must be 0 or more", *depth);
  Shape shape = call[2].shape;
  if (shape.hasRank()) shape.insert(normalizeAxis(call.get(kAxis), shape.rank() + 1), depth.value_or(kUnknown));
  return shape;
}

void oneHotKernel(const Call& call, const Tensor& result) {
  const int axis = normalizeAxis(call.get(kAxis), result.shape.rank());
  const size_t depth = result.shape[axis];
  const size_t inner = result.shape.product(axis + 1, result.shape.rank());
  const size_t width = widthOf(result.dtype);
  fillElements(result.data(), call[1].data(), width, result.size());
  const Integers indices = integersOf(call[2]);
  for (size_t i = 0; i < indices.size(); ++i) {
    if (indices[i] < 0 || std::cmp_greater_equal(indices[i], depth)) continue;
    copyBytes(result.data() + ((i / inner * depth + indices[i]) * inner + i % inner) * width, call[0].data(), width);
  }
}

/// Inputs: x, and for each entry of the batch how much of its sequence is reversed.
Shape reverseSequenceShape(const Call& call) {
  requireDType(call[1], "the lengths", kIntegers);
  const Shape lengths = withRank(call[1], "the lengths", 1);
  const Shape& shape = call[0].shape;
  if (!shape.hasRank()) return shape;
  const int batchAxis = normalizeAxis(call.get(kBatchAxis), shape.rank());
  if (batchAxis == normalizeAxis(call.get(kSequenceAxis), shape.rank()) || !sizesAgree(lengths[0], shape[batchAxis])) {
    fail(ErrorCode::InvalidShape,
         "seqAxis and batchAxis must differ, and there must be a length for each of {} entries", shape[batchAxis]);
  }
  return shape;
}

void reverseSequenceKernel(const Call& call, Results& results) {
  const Shape& shape = call[0].shape;
  const int batchAxis = normalizeAxis(call.get(kBatchAxis), shape.rank());
  const int axis = normalizeAxis(call.get(kSequenceAxis), shape.rank());
  const Integers lengths = integersOf(call[1]);
  for (const int64_t length : lengths) {
    if (length < 0 || length > shape[axis])
      fail(ErrorCode::InvalidValue, "length {} is outside [0, {}]", length, shape[axis]);
  }
  if (call[0].size() == 0) return;
  const int rowAxis = std::max(axis, batchAxis) + 1;
  const int64_t step = shape.product(axis + 1, rowAxis);
  const size_t batchStep = shape.product(batchAxis + 1, rowAxis);
  Integers rows(shape.product(0, rowAxis));
  for (size_t row = 0; row < rows.size(); ++row) {
    const int64_t length = lengths[row / batchStep % lengths.size()];
    const int64_t at = row / step % shape[axis];
    rows[row] = row + (at < length ? (length - 1 - 2 * at) * step : 0);
  }
  results[0] = picked(call[0], rows, shape, shape.product(rowAxis, shape.rank()));
}

constexpr OpDef kOps[] = {
    movingOp("gather", 1, gatherShape, gatherKernel, kAttributes<kBatchDims>),
    movingOp(
        "gatherNd", 1, [](const Call& call) { return slicesShape(call[0].shape, call[1], batchAxesOf(call)); },
        gatherNdKernel, kAttributes<kBatchDims, kIgnoresBadIndices>),
    movingOp("oneHot", 2, oneHotShape, oneHotKernel, kAttributes<kAxis>),
    movingOp("reverseSequence", 1, reverseSequenceShape, reverseSequenceKernel, kAttributes<kSequenceAxis, kBatchAxis>),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
