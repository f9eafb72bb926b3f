#pragma once

#include "kernels/reduce/axis_span.h"
#include "tensorcast/tensor.h"

namespace tensorcast {

/// Running sums along the middle axis. Floats carry extra precision, so that error does not grow with the length.
void cumulativeSum(const Tensor& result, const Tensor& x, AxisSpan span, bool exclusive, bool reverse);

}  // namespace tensorcast
