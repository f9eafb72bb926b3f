#pragma once

#include "tensorcast/context.h"

namespace tensorcast {

/// (x - mean) / sqrt(variance + epsilon) * scale + offset, for each row while it is in the cache.
struct LayerNorm {
  size_t length;
  /// Each has `length` entries.
  const float *scale, *offset;
  float epsilon;

  void run(const Context& context, float* out, const float* in, size_t rows) const;
};

}  // namespace tensorcast
