#pragma once

#include "kernels/reduce/axis_span.h"
#include "tensorcast/tensor.h"

namespace tensorcast {

enum class Reduction : uint8_t { Sum, Maximum, Minimum };

/// Reduces the middle axis, which is not empty. Elements are cast to `accumulator`, the dtype of `out`, a piece at a
/// time. Sums are pairwise.
void reduceAxis(Reduction reduction, void* out, DType accumulator, const void* in, DType dtype, AxisSpan span);

/// Reduces the axes whose bits are set in `axes`, of a tensor that is not empty.
void reduceAxes(Reduction reduction, void* out, DType accumulator, const Tensor& x, uint32_t axes);

}  // namespace tensorcast
