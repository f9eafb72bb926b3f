#pragma once

#include "kernels/integer/requantize.h"
#include "kernels/layers/window.h"
#include "tensorcast/context.h"

namespace tensorcast {

/// A convolution of each channel's codes on its own, with exact sums.
struct IntegerDepthwise {
  /// So many products of an int16 and a difference of bytes fit an int32.
  static constexpr size_t kMostTaps = 256;

  Window window;
  Codes input;
  size_t channels;
  /// What `pack` wrote.
  const int16_t* filter;
  const Requantizer& requantizer;

  /// The elements of a packed filter: [eight channels][height][pair of taps][channel][2].
  static int64_t packedSize(size_t height, size_t width, size_t channels);
  /// Packs bytes of the shape [height, width, channels], as their differences from the zero point.
  static void pack(int16_t* out, const std::byte* filter, const Codes& codes, size_t height, size_t width,
                   size_t channels);

  /// The output is not empty.
  void run(const Context& context, std::byte* out, const std::byte* in) const;
};

}  // namespace tensorcast
