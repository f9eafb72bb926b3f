#pragma once

#include "kernels/integer/panels.h"
#include "kernels/integer/requantize.h"
#include "kernels/layers/window.h"
#include "tensorcast/context.h"

namespace tensorcast {

/// A convolution of codes, with exact sums. A matrix product is one whose window is a single pixel.
struct IntegerConvolution {
  Window window;
  Codes input;
  PanelLayout layout;
  const std::byte* panels;
  /// Of the codes as the panels hold them. 0 for 16 bits.
  int32_t filterZeroPoint;
  /// With none, the output is the sums as int32, which wrap.
  const Requantizer* requantizer;

  /// What the sums of a strip start from, if they fit an int32.
  const int32_t* biasOf(const PanelLayout::Strip& strip) const;
  /// Neither the output nor the filter is empty.
  void run(const Context& context, std::byte* out, const std::byte* in) const;
};

}  // namespace tensorcast
