#include "ops/indexing/tuples.h"

#include "kernels/movement/rearrange.h"
#include "ops/rules.h"

namespace tensorcast {

Shape slicesShape(const Shape& shape, const Tensor& indices, int batchAxes) {
  requireDType(indices, "indices", kIntegers);
  Shape result = indices.shape;
  if (!result.hasRank() || !shape.hasRank()) return Shape::unknown();
  const int64_t depth = result.rank() > batchAxes ? result[result.rank() - 1] : kMaxElements;
  bool fits = batchAxes + depth <= shape.rank() && shape.rank() > batchAxes;
  for (int axis = 0; fits && axis < batchAxes; ++axis) fits = sizesAgree(shape[axis], result[axis]);
  if (!fits) fail(ErrorCode::InvalidShape, "indices of shape {} do not fit shape {}", result, shape);
  if (depth == kUnknown) return Shape::unknown();
  result.erase(result.rank() - 1);
  for (int axis = batchAxes + depth; axis < shape.rank(); ++axis) result.append(shape[axis]);
  return result;
}

Integers slicePositions(const Shape& shape, const Tensor& indices, bool ignoresBad, int batchAxes) {
  Shape outer = indices.shape;
  const int depth = outer[outer.rank() - 1];
  outer.erase(outer.rank() - 1);
  const Integers entries = integersOf(indices);
  Integers positions(checkedByteSize(DType::Bool, outer.elements()));
  const size_t perBatch = outer.product(batchAxes, outer.rank());
  for (size_t i = 0; i < positions.size(); ++i) {
    const auto tuple = std::span(entries).subspan(i * depth, depth);
    // Unsigned, since the sizes of an empty tensor may multiply to anything.
    uint64_t position = i / perBatch;
    bool inside = true;
    for (int axis = 0; axis < depth; ++axis) {
      inside &= tuple[axis] >= 0 && tuple[axis] < shape[batchAxes + axis];
      position = position * shape[batchAxes + axis] + tuple[axis];
    }
    if (!inside && !ignoresBad) fail(ErrorCode::InvalidValue, "index {} is outside shape {}", tuple, shape);
    positions[i] = inside ? position : -1;
  }
  return positions;
}

}  // namespace tensorcast
