// Ops on sparse tensors, which are given as their parts.

#include <algorithm>

#include "kernels/movement/copy.h"
#include "kernels/movement/rearrange.h"
#include "ops/families.h"
#include "ops/indexing/tuples.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

/// The dense shape that a sparse input was declared with.
constexpr Attribute<Integers> kDeclared{"declared"};
/// The indices must rise.
constexpr Attribute<bool> kOrdered{"ordered"};

/// Inputs: values, default value, indices, dense shape.
Shape sparseToDenseShape(const Call& call) {
  const Shape& values = call[0].shape;
  const Shape& indices = call[2].shape;
  requireScalar(call[1], "the default value");
  requireDType(call[2], "indices", kIntegers);
  Shape shape = shapeFromSizes(call[3], call.dtype());
  if (call.attributes.has(kDeclared)) {
    Shape declared;
    for (const int64_t size : call.get(kDeclared)) declared.append(size);
    if (!shape.isCompatibleWith(declared)) {
      fail(ErrorCode::InvalidFeed, "denseShape is {}, but the input was declared {}", shape, declared);
    }
    if (!shape.isKnown()) shape = declared;
  }
  const bool bothEmpty = values == Shape{0} && indices == values;
  if (!bothEmpty && (!sizesAgree(values.rank(), 1) || !indices.isCompatibleWith({values[0], shape.rank()}))) {
    fail(ErrorCode::InvalidShape, "values has shape {} and indices {}, but denseShape {} needs [n] and [n, {}]", values,
         indices, shape, shape.rank());
  }
  return shape;
}

void sparseToDenseKernel(const Call& call, const Tensor& result) {
  const size_t width = widthOf(result.dtype);
  const Tensor indices = converted(call[2], DType::Int64);
  const Buffer taken(result.shape.elements() / 8 + 1);
  std::memset(taken.data(), 0, taken.size());
  fillElements(result.data(), call[1].data(), width, result.size());
  const auto rank = static_cast<size_t>(result.shape.rank());
  for (size_t entry = 0; entry < call[0].size(); ++entry) {
    const std::span index(indices.data<const int64_t>() + entry * rank, rank);
    size_t position = 0;
    for (int axis = 0; axis < result.shape.rank(); ++axis) {
      if (index[axis] < 0 || index[axis] >= result.shape[axis]) {
        fail(ErrorCode::InvalidValue, "index {} is outside denseShape {}", index, result.shape);
      }
      position = position * result.shape[axis] + static_cast<size_t>(index[axis]);
    }
    const std::byte bit = std::byte{1} << (position % 8);
    if ((taken.data()[position / 8] & bit) == bit) fail(ErrorCode::InvalidValue, "index {} is given twice", index);
    taken.data()[position / 8] |= bit;
    std::memcpy(result.data() + position * width, call[0].data() + entry * width, width);
  }
}

/// TensorFlow's own op, which also takes one value for all, and the indices of a vector as a flat list or a scalar.
Shape scatterSparseShape(const Call& call) {
  requireScalar(call[1], "the default value");
  withRank(call[3], "the dense shape", 1);
  return shapeFromSizes(call[3], call.dtype());
}

void scatterSparseKernel(const Call& call, Results& results) {
  const Shape& shape = results[0].shape;
  const Tensor indices = call[2].shape.rank() < 2 ? reshaped(call[2], {call[2].size(), 1}) : call[2];
  const Shape slices = slicesShape(shape, indices);
  if (slices.rank() != 1 || indices.shape.rank() != 2 || (call[0].shape.rank() != 0 && call[0].shape != slices)) {
    fail(ErrorCode::InvalidShape, "values of shape {} and indices of shape {} do not fit shape {}", call[0].shape,
         call[2].shape, shape);
  }
  const Integers positions = slicePositions(shape, indices, false);
  Integers sources(results[0].size(), -1);
  for (size_t i = 0; i < positions.size(); ++i) {
    if (i > 0 && positions[i] <= positions[i - 1] && call.get(kOrdered)) {
      fail(ErrorCode::InvalidValue, "index {} is repeated or out of order", indicesOf(positions[i], shape));
    }
    sources[positions[i]] = call[0].shape.rank() == 0 ? 0 : i;
  }
  results[0] = picked(call[0], sources, shape, 1, &call[1]);
}

/// Inputs: indices, the dense shape, the new one. Results: the indices and the dense shape.
void reshapeTypes(const Call& call, Results& types) {
  const Shape indices = withRank(call[0], "the indices", 2);
  mergeShapes(call[1].shape, {indices[1]});
  const Shape rank = withRank(call[2], "the new shape", 1);
  types = {{DType::Int64, {indices[0], rank[0]}, {}}, {DType::Int64, rank, {}}};
}

void reshapeKernel(const Call& call, Results& results) {
  const Integers from = integersOf(call[1]);
  Integers to = integersOf(call[2]);
  const auto free = std::ranges::find(to, -1);
  if (free != to.end()) *free = 1;
  int64_t sizes[2] = {1, 1};
  for (const int side : {0, 1}) {
    for (const int64_t size : side == 0 ? from : to)
      sizes[side] = size < 0 || sizes[side] < 0 ? -1 : saturatingProduct(sizes[side], size);
  }
  if (free != to.end() && sizes[1] > 0) sizes[1] *= * free = sizes[0] / sizes[1];
  if (sizes[0] != sizes[1] || sizes[0] < 0 || (sizes[0] == 0 && call[0].shape[0] > 0)) {
    const Integers asked = integersOf(call[2]);
    fail(ErrorCode::InvalidShape, "a sparse tensor of shape {} cannot take shape {}", std::span(from),
         std::span(asked));
  }
  const auto* in = call[0].data<uint64_t>();
  for (int row = 0; row < call[0].shape[0]; ++row) {
    uint64_t position = 0;
    for (const int64_t size : from) position = position * size + *in++;
    auto* out = results[0].data<uint64_t>() + row * to.size();
    for (size_t axis = to.size(); axis-- > 0; position /= to[axis])
      out[axis] = axis == 0 ? position : position % to[axis];
  }
  results[1] = integerTensor(to);
}

/// Inputs: values, the default value, indices, the dense shape. Results: the indices and values with the default in
/// each empty row, which rows those were, and where each value went.
void fillRowsTypes(const Call& call, Results& types) {
  requireScalar(call[1], "the default value");
  requireDType(call[2], "the indices", {DType::Int64});
  requireDType(call[3], "the dense shape", {DType::Int64});
  const Shape values = withRank(call[0], "the values", 1);
  const Shape indices = mergeShapes(call[2].shape, {values[0], withRank(call[3], "the dense shape", 1)[0]});
  if (indices[1] == 0) fail(ErrorCode::InvalidShape, "a sparse scalar has no rows");
  types = {{DType::Int64, {kUnknown, indices[1]}, {}},
           {call.dtype(), {kUnknown}, {}},
           {DType::Bool, {kUnknown}, {}},
           {DType::Int64, values, {}}};
}

void fillRowsKernel(const Call& call, Results& results) {
  const size_t rank = call[3].size();
  const auto rowOf = [&](size_t entry) { return call[2].data<int64_t>()[entry * rank]; };
  const int64_t rows = *call[3].data<int64_t>();
  if (rows < 0) fail(ErrorCode::InvalidShape, "the dense shape has a negative size, {}", rows);
  results[2] = Tensor::allocate(DType::Bool, {rows});
  Integers next(rows);
  for (size_t entry = 0; entry < call[0].size(); ++entry) {
    if (rowOf(entry) < 0 || rowOf(entry) >= rows)
      fail(ErrorCode::InvalidValue, "row {} is outside [0, {})", rowOf(entry), rows);
    ++next[rowOf(entry)];
  }
  int64_t total = 0;
  for (size_t row = 0; row < next.size(); ++row) {
    results[2].data<bool>()[row] = next[row] == 0;
    total += std::max<int64_t>(std::exchange(next[row], total), 1);
  }
  Integers sources(total, -1);
  for (size_t entry = 0; entry < call[0].size(); ++entry)
    sources[results[3].data<int64_t>()[entry] = next[rowOf(entry)]++] = entry;
  results[0] = picked(call[2], sources, {total, rank}, rank);
  results[1] = picked(call[0], sources, {total}, 1, &call[1]);
  for (size_t row = 0; row < next.size(); ++row) {
    if (results[2].data<bool>()[row]) results[0].data<int64_t>()[next[row] * rank] = row;
  }
}

constexpr OpDef kOps[] = {
    movingOp("sparseToDense", 2, sparseToDenseShape, sparseToDenseKernel, kAttributes<kDeclared>),
    movingOp("sparse.scatter", 2, scatterSparseShape, scatterSparseKernel, kAttributes<kOrdered>),
    movingOp("sparse.fillEmptyRows", 2, fillRowsTypes, fillRowsKernel, {}),
    {.name = "sparse.reshape",
     .operands = 3,
     .accepts = {DType::Int64},
     .type = &kSameType,
     .outputs = reshapeTypes,
     .compute = reshapeKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
