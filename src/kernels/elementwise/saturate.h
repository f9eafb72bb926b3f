#pragma once

#include "kernels/pipeline/pipeline.h"

namespace tensorcast {

/// Clips to the finite range that both dtypes hold, then casts. As in TensorFlow, the limits are values of the
/// source dtype, so float32 saturates to the int32 2147483520.
Value saturateCast(Pipeline& pipeline, Value x, DType to);

}  // namespace tensorcast
