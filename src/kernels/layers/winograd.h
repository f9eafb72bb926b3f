#pragma once

#include "kernels/layers/window.h"
#include "kernels/products/epilogue.h"
#include "kernels/products/packed_filter.h"
#include "tensorcast/context.h"

namespace tensorcast {

/// A float32 3 by 3 convolution with 16 products for each 2 by 2 square of outputs, where the direct way has 36. It
/// rounds differently. See Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks" (2016).
struct Winograd {
  const Window& window;
  const PackedFilter& filter;
  const Epilogue& epilogue;

  /// Whether it can be used, and is faster.
  bool pays() const;
  void run(const Context& context, std::byte* out, const std::byte* in, const std::byte* addend) const;
};

}  // namespace tensorcast
