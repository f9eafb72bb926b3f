#pragma once

#include "tensorcast/tensor.h"

namespace tensorcast {

/// `result` has the dtype and shape of `x`, and is not empty.
void softmax(const Tensor& result, const Tensor& x, int axis);

}  // namespace tensorcast
