#pragma once

#include "kernels/layers/convolution.h"
#include "kernels/layers/depthwise.h"

namespace tensorcast {

/// A float32 depthwise convolution with the convolution before it, the pointwise one after it, or both. It runs a band
/// of rows at a time, so that what passes between them stays in the cache and is never whole.
struct Block {
  /// Either may be null.
  const PixelLayer* expansion;
  const Depthwise& depthwise;
  const PixelLayer* projection;
  size_t outputChannels;

  /// `addend` belongs to the last of them.
  void run(const Context& context, std::byte* out, const std::byte* in, const std::byte* addend) const;
};

}  // namespace tensorcast
