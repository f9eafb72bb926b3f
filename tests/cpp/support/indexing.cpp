#include "support/indexing.h"

#include <cstring>

namespace tensorcast::test {

Position positionOf(size_t index, const Shape& shape) {
  Position position = shape;
  for (int axis = shape.rank() - 1; axis >= 0; index /= shape[axis--]) position.set(axis, index % shape[axis]);
  return position;
}

size_t indexOf(const Position& position, const Shape& shape) {
  size_t index = 0;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != 1) index = index * shape[axis] + position[position.rank() - shape.rank() + axis];
  }
  return index;
}

Tensor rearranged(const Tensor& source, const Shape& shape, const std::function<Position(const Position&)>& origin) {
  Tensor result = Tensor::allocate(source.dtype, shape);
  const size_t width = widthOf(source.dtype);
  for (size_t i = 0, size = result.size(); i < size; ++i) {
    std::memcpy(result.data() + i * width, source.data() + indexOf(origin(positionOf(i, shape)), source.shape) * width,
                width);
  }
  return result;
}

Tensor broadcastByRule(const Tensor& source, const Shape& shape) { return rearranged(source, shape, std::identity()); }

}  // namespace tensorcast::test
