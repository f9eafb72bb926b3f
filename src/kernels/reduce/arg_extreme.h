#pragma once

#include "kernels/reduce/axis_span.h"
#include "tensorcast/tensor.h"

namespace tensorcast {

/// Writes the index, along the middle axis, of the first largest or smallest element. NaN is passed over.
void argExtreme(int32_t* out, const Tensor& x, AxisSpan span, bool smallest);

}  // namespace tensorcast
