#pragma once

#include "kernels/layers/depthwise_row.h"
#include "tensorcast/context.h"
#include "tensorcast/dtype.h"

namespace tensorcast {

/// A convolution of each channel on its own, in float32 or float64. There is at least a vector of channels.
struct Depthwise {
  DType dtype;
  Window window;
  size_t channels;
  /// As [height, width, channels].
  const std::byte* filter;
  Epilogue epilogue = {};
  /// Or else the relaxed ones.
  void (*floatLoops)(const DepthwiseRow<float>&) = depthwise_row::convolve<float>;

  /// Computes the whole output, to which `addend` is added unless it is null.
  void run(const Context& context, std::byte* out, const PixelStrides& strides, const std::byte* in,
           const std::byte* addend = nullptr) const;

  /// One row of an output image.
  struct Row {
    std::byte* out;
    const std::byte* addend;
    size_t pixelStride;
    /// Rows of the input image, from row `top` on.
    const std::byte* in;
    int32_t top;
    int32_t y;
  };
  void runRow(const Row& row) const;

  /// Sums, for each tap, the products of the input with the output's `gradient`.
  static void filterGradient(const Context& context, DType dtype, const Window& window, size_t channels, std::byte* out,
                             const std::byte* in, const std::byte* gradient);
};

}  // namespace tensorcast
