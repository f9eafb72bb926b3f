#pragma once

#include <functional>

#include "tensorcast/tensor.h"

/// Index arithmetic in its plainest form.
namespace tensorcast::test {

/// One index for each axis.
using Position = Shape;

Position positionOf(size_t index, const Shape& shape);
/// The flat index of a position. As in broadcasting, axes that `shape` lacks, or where it has size 1, are ignored.
size_t indexOf(const Position& position, const Shape& shape);

/// A tensor whose every element is copied from the position in `source` that `origin` gives for its own.
Tensor rearranged(const Tensor& source, const Shape& shape, const std::function<Position(const Position&)>& origin);
Tensor broadcastByRule(const Tensor& source, const Shape& shape);

}  // namespace tensorcast::test
