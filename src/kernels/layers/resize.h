#pragma once

#include "tensorcast/context.h"
#include "tensorcast/dtype.h"

namespace tensorcast {

enum class Interpolation : uint8_t { Nearest, Bilinear, Bicubic };

/// Resamples images that are not empty, by TensorFlow's rules.
struct Resizing {
  Interpolation method;
  bool alignCorners, halfPixelCenters;
  size_t batch, channels;
  size_t inHeight, inWidth, outHeight, outWidth;

  /// Nearest moves elements of any `dtype`; the others take float32.
  void run(const Context& context, DType dtype, std::byte* out, const std::byte* in) const;
  /// The input's gradient, from the output's, in float32 or float64.
  void spread(const Context& context, DType dtype, std::byte* out, const std::byte* gradient) const;
};

}  // namespace tensorcast
