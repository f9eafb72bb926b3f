#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

/// Where the windows of a convolution or a pooling lie. Images are [batch, height, width, channels].
namespace tensorcast {

/// The taps [first, last) of a window.
struct TapRange {
  int32_t first, last;

  int32_t size() const { return last - first; }
};

/// Windows along one axis. The padded input and the dilated window both fit an int32.
struct WindowAxis {
  int32_t input = 1, output = 1;
  int32_t taps = 1, stride = 1, dilation = 1;
  /// Before the input. Negative padding crops.
  int32_t padding = 0;

  /// The input position of the first tap of the window for `position`.
  int32_t origin(int32_t position) const { return position * stride - padding; }
  int32_t span() const { return (taps - 1) * dilation + 1; }
  bool isIdentity() const { return taps == 1 && stride == 1 && padding == 0 && input == output; }

  /// The taps that fall on the input, and not on its padding.
  [[gnu::always_inline]] TapRange inside(int32_t position) const {
    const int32_t start = origin(position);
    const auto tapsBelow = [&](int32_t limit) {
      if (limit <= start) return 0;
      return std::min(taps, dilation == 1 ? limit - start : (limit - start - 1) / dilation + 1);
    };
    return {tapsBelow(0), tapsBelow(input)};
  }
};

struct Window {
  size_t batch = 1;
  WindowAxis y, x;

  size_t taps() const { return static_cast<size_t>(y.taps) * x.taps; }
  size_t inputPixels() const { return batch * y.input * x.input; }
  /// The rows of all the output's images.
  size_t outputRows() const { return batch * y.output; }
  size_t outputPixels() const { return outputRows() * x.output; }
  bool isPointwise() const { return y.isIdentity() && x.isIdentity(); }
};

/// How far apart an output's pixels are written, in elements.
struct PixelStrides {
  size_t image, row, pixel;

  static PixelStrides dense(const Window& window, size_t channels) {
    const size_t row = window.x.output * channels;
    return {window.y.output * row, row, channels};
  }
  /// The offset of a row, counted through all images.
  size_t rowOffset(size_t index, size_t height) const { return index / height * image + index % height * row; }
};

}  // namespace tensorcast
