#pragma once

#include "tensorcast/tensor.h"

namespace tensorcast {

/// Fills a vector with start + i * delta, given scalars of its dtype, rounding where TensorFlow's kernel does.
void fillRange(const Tensor& result, const Tensor& start, const Tensor& delta);

}  // namespace tensorcast
