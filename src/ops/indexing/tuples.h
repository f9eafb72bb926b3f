#pragma once

#include "tensorcast/ops.h"

/// Index tensors whose last axis holds a tuple, which names a slice of another tensor.
namespace tensorcast {

/// Tuples that are out of range are passed over, and not refused.
inline constexpr Attribute<bool> kIgnoresBadIndices{"ignoresBadIndices"};

/// The shape of all the slices that `indices` names in `shape`, whose first `batchAxes` they share.
Shape slicesShape(const Shape& shape, const Tensor& indices, int batchAxes = 0);

/// The number of each named slice, or -1 for one that is passed over.
Integers slicePositions(const Shape& shape, const Tensor& indices, bool ignoresBad, int batchAxes = 0);

}  // namespace tensorcast
