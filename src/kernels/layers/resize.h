#pragma once

#include "tensorcast/context.h"
#include "tensorcast/tensor.h"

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

/// The input positions that one output position blends, with their weights.
struct Blend {
  size_t sources[4];
  float weights[4];
};

/// The blends of an axis.
class Blends {
 public:
  Blends(const Resizing& resizing, size_t in, size_t out);

  const Blend& operator[](size_t position) const { return reinterpret_cast<const Blend*>(storage_.data())[position]; }

 private:
  Buffer storage_;
};

}  // namespace tensorcast
