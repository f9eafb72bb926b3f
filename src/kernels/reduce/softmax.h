#pragma once

#include "tensorcast/tensor.h"

namespace tensorcast {

/// `result` has the dtype and shape of `x`, and is not empty.
void softmax(const Tensor& result, const Tensor& x, int axis);

/// For rows of at least 16 elements, each of which is finished while it is in the cache. It cannot work in place.
void softmaxOfRows(float* out, const float* in, size_t rows, size_t length);

}  // namespace tensorcast
