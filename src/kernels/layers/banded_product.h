#pragma once

#include "kernels/reduce/axis_span.h"
#include "tensorcast/context.h"

namespace tensorcast {

/// A matrix of `rows` by `span.length` weights times one axis of a tensor. Only the weights that `reads` marks take
/// part, so an infinity or a NaN reaches no other row.
struct BandedProduct {
  const float* weights;
  const bool* reads;
  size_t rows;
  AxisSpan span;

  void run(const Context& context, float* out, const float* in) const;
};

}  // namespace tensorcast
