#pragma once

#include "tensorcast/shape.h"

namespace tensorcast {

/// A tensor seen as three axes: all those before one axis, that axis, and all those after it.
struct AxisSpan {
  size_t outer, length, inner;

  static AxisSpan of(const Shape& shape, int axis) {
    return {shape.product(0, axis), static_cast<size_t>(shape[axis]), shape.product(axis + 1, shape.rank())};
  }
};

}  // namespace tensorcast
