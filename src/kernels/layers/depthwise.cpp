#include "kernels/layers/depthwise.h"

namespace tensorcast {
namespace {

using namespace simd;

template <class T>
void convolveRow(const Depthwise& layer, const Depthwise::Row& row, void (*loops)(const DepthwiseRow<T>&)) {
  const WindowAxis& x = layer.window.x;
  const WindowAxis& y = layer.window.y;
  const TapRange taps = y.inside(row.y);
  const size_t rowSize = x.input * layer.channels;
  const size_t top = taps.size() > 0 ? y.origin(row.y) + taps.first * y.dilation - row.top : 0;
  const DepthwiseRow<T> operands{
      .out = reinterpret_cast<T*>(row.out),
      .addend = reinterpret_cast<const T*>(row.addend),
      .in = reinterpret_cast<const T*>(row.in) + top * rowSize,
      .filter = reinterpret_cast<const T*>(layer.filter) + taps.first * x.taps * layer.channels,
      .tapRows = static_cast<size_t>(taps.size()),
      .channels = layer.channels,
      .outStride = row.pixelStride,
      .inRowStride = y.dilation * rowSize,
      .filterRowStride = x.taps * layer.channels,
      .x = x,
      .epilogue = layer.epilogue};
  loops(operands);
}

/// One tap's sums. They are taken by row and then by image, which keeps their rounding errors small.
template <class T, size_t kVectors>
TC_INLINE void sumTap(const Window& window, size_t channels, int32_t i, int32_t j, T* out, const T* in,
                      const T* gradient) {
  const WindowAxis& x = window.x;
  // The output positions whose tap is on the input.
  const TapRange columns =
      WindowAxis{.input = x.input, .taps = x.output, .dilation = x.stride, .padding = x.padding - j * x.dilation}
          .inside(0);
  Vec<T> total[kVectors] = {};
  for (size_t image = 0; image < window.batch; ++image) {
    Vec<T> ofImage[kVectors] = {};
    for (int32_t y = 0; y < window.y.output; ++y) {
      const int32_t source = window.y.origin(y) + i * window.y.dilation;
      if (source < 0 || source >= window.y.input) continue;
      const size_t inRow = (image * window.y.input + source) * x.input;
      const size_t outRow = (image * window.y.output + y) * x.output;
      Vec<T> ofRow[kVectors] = {};
      for (int32_t pixel = columns.first; pixel < columns.last; ++pixel) {
        const T* a = in + (inRow + x.origin(pixel) + j * x.dilation) * channels;
        const T* b = gradient + (outRow + pixel) * channels;
        TC_UNROLL for (size_t k = 0; k < kVectors; ++k) ofRow[k] += load(a + k * kLanes<T>) * load(b + k * kLanes<T>);
      }
      TC_UNROLL for (size_t k = 0; k < kVectors; ++k) ofImage[k] += ofRow[k];
    }
    TC_UNROLL for (size_t k = 0; k < kVectors; ++k) total[k] += ofImage[k];
  }
  TC_UNROLL for (size_t k = 0; k < kVectors; ++k) store(out + k * kLanes<T>, total[k]);
}

template <class T>
void sumTaps(const Window& window, size_t channels, size_t tap, std::byte* out, const std::byte* in,
             const std::byte* gradient) {
  const auto band = [&]<size_t kVectors>(size_t channel) __attribute__((always_inline)) {
    sumTap<T, kVectors>(window, channels, tap / window.x.taps, tap % window.x.taps,
                        reinterpret_cast<T*>(out) + tap * channels + channel, reinterpret_cast<const T*>(in) + channel,
                        reinterpret_cast<const T*>(gradient) + channel);
  };
  size_t channel = 0;
  if constexpr (std::is_same_v<T, float>) {
    for (; channel + 4 * kLanes<T> <= channels; channel += 4 * kLanes<T>) band.template operator()<4>(channel);
  }
  for (; channel < channels; channel += kLanes<T>) band.template operator()<1>(std::min(channel, channels - kLanes<T>));
}

}  // namespace

void Depthwise::runRow(const Row& row) const {
  if (dtype == DType::Float32) return convolveRow(*this, row, floatLoops);
  convolveRow(*this, row, depthwise_row::convolve<double>);
}

void Depthwise::run(const Context& context, std::byte* out, const PixelStrides& strides, const std::byte* in,
                    const std::byte* addend) const {
  const size_t width = widthOf(dtype);
  const size_t height = window.y.output;
  const size_t imageBytes = static_cast<size_t>(window.y.input) * window.x.input * channels * width;
  const size_t grain = grainFor(uint64_t{channels} * window.x.output * window.taps());
  context.parallelFor(window.outputRows(), grain, [&](size_t begin, size_t end, size_t /*thread*/) {
    for (size_t row = begin; row < end; ++row) {
      const size_t offset = strides.rowOffset(row, height) * width;
      runRow({out + offset, addend == nullptr ? nullptr : addend + offset, strides.pixel,
              in + row / height * imageBytes, 0, static_cast<int32_t>(row % height)});
    }
  });
}

void Depthwise::filterGradient(const Context& context, DType dtype, const Window& window, size_t channels,
                               std::byte* out, const std::byte* in, const std::byte* gradient) {
  const auto sum = dtype == DType::Float32 ? sumTaps<float> : sumTaps<double>;
  const size_t grain = grainFor(uint64_t{channels} * window.outputPixels());
  context.parallelFor(window.taps(), grain, [&](size_t begin, size_t end, size_t /*thread*/) {
    for (size_t tap = begin; tap < end; ++tap) sum(window, channels, tap, out, in, gradient);
  });
}

}  // namespace tensorcast
