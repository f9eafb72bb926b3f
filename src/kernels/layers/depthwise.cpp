#include "kernels/layers/depthwise.h"

namespace tensorcast {
namespace {

using namespace simd;

/// The pixels that share their loads.
constexpr int32_t kStripPixels = 4;

/// An output row, with the input and the filter from the first row of taps that is not in the padding.
template <class T>
struct Operands {
  T* out;
  const T* addend;
  const T* in;
  const T* filter;
  size_t tapRows, channels, outStride, inRowStride, filterRowStride;
  const WindowAxis& x;
  const Epilogue& epilogue;

  template <size_t kRows, size_t kVectors>
  TC_INLINE void finish(Sums<T, kRows, kVectors>& sums, size_t pixel, size_t channel) const {
    const size_t offset = pixel * outStride + channel;
    sums.finish(epilogue, channel, out + offset, addend == nullptr ? nullptr : addend + offset, outStride);
  }
};

/// The pixels [first, last), one at a time, for any window. Taps in the padding are skipped.
template <class T>
[[gnu::noinline]] void convolvePixels(const Operands<T>& row, int32_t first, int32_t last) {
  const size_t channels = row.channels;
  const size_t tapStride = row.x.dilation * channels;
  for (int32_t pixel = first; pixel < last; ++pixel) {
    const TapRange taps = row.x.inside(pixel);
    const size_t tapRows = taps.size() > 0 ? row.tapRows : 0;
    const size_t left = (row.x.origin(pixel) + static_cast<size_t>(taps.first) * row.x.dilation) * channels;
    const auto band = [&]<size_t kVectors>(size_t channel) __attribute__((always_inline)) {
      Sums<T, 1, kVectors> sums;
      for (size_t i = 0; i < tapRows; ++i) {
        const T* in = row.in + i * row.inRowStride + left + channel;
        const T* weights = row.filter + i * row.filterRowStride + taps.first * channels + channel;
        int32_t remaining = taps.size();
        do {
          TC_UNROLL for (size_t j = 0; j < kVectors; ++j) {
            sums(0, j) += load(in + j * kLanes<T>) * load(weights + j * kLanes<T>);
          }
          advance(in, tapStride);
          advance(weights, channels);
        } while (--remaining > 0);
      }
      row.finish(sums, pixel, channel);
    };
    size_t channel = 0;
    if constexpr (std::is_same_v<T, float>) {
      for (; channel + 4 * kLanes<T> <= channels; channel += 4 * kLanes<T>) band.template operator()<4>(channel);
    }
    // The last vector overlaps the one before it.
    for (; channel < channels; channel += kLanes<T>) {
      band.template operator()<1>(std::min(channel, channels - kLanes<T>));
    }
  }
}

/// The pixels [first, last), in whole strips whose windows are clear of the padding at the sides.
template <int32_t kTaps, int32_t kStride>
[[gnu::noinline]] void convolveStrips(const Operands<float>& row, int32_t first, int32_t last) {
  constexpr int32_t kColumns = (kStripPixels - 1) * kStride + kTaps;
  const size_t channels = row.channels;
  const size_t toNextRow = row.inRowStride - (kColumns - 1) * channels;
  for (int32_t pixel = first; pixel < last; pixel += kStripPixels) {
    const float* const corner = row.in + row.x.origin(pixel) * channels;
    for (size_t next = 0; next < channels; next += kLanes<float>) {
      const size_t channel = std::min(next, channels - kLanes<float>);
      Sums<float, kStripPixels, 1> sums;
      const float* in = corner + channel;
      const float* filter = row.filter + channel;
      size_t remaining = row.tapRows;
      do {
        F32 weights[kTaps];
        TC_UNROLL for (int32_t column = 0; column < kColumns; ++column) {
          if (column < kTaps) {
            weights[column] = load(filter);
            advance(filter, channels);
          }
          const F32 value = load(in);
          advance(in, column + 1 < kColumns ? channels : toNextRow);
          TC_UNROLL for (int32_t i = 0; i < kStripPixels; ++i) {
            const int32_t tap = column - i * kStride;
            if (tap >= 0 && tap < kTaps) sums(i, 0) += value * weights[tap];
          }
        }
      } while (--remaining > 0);
      row.finish(sums, pixel, channel);
    }
  }
}

using Strips = void (*)(const Operands<float>&, int32_t, int32_t);

Strips stripsFor(const WindowAxis& x) {
  if (x.dilation != 1 || x.stride > 2) return nullptr;
  if (x.taps == 3) return x.stride == 1 ? convolveStrips<3, 1> : convolveStrips<3, 2>;
  if (x.taps == 5) return x.stride == 1 ? convolveStrips<5, 1> : convolveStrips<5, 2>;
  return nullptr;
}

template <class T>
void convolveRow(const Depthwise& layer, const Depthwise::Row& row) {
  const WindowAxis& x = layer.window.x;
  const WindowAxis& y = layer.window.y;
  const TapRange taps = y.inside(row.y);
  const size_t rowSize = x.input * layer.channels;
  const size_t top = taps.size() > 0 ? y.origin(row.y) + taps.first * y.dilation - row.top : 0;
  const Operands<T> operands{.out = reinterpret_cast<T*>(row.out),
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
  int32_t done = 0;
  if constexpr (std::is_same_v<T, float>) {
    const Strips strips = stripsFor(x);
    const int32_t first = std::max(0, (x.padding + x.stride - 1) / x.stride);
    const int32_t clear = std::min(x.output, (x.input + x.padding - x.taps) / x.stride + 1) - first;
    if (strips != nullptr && clear >= kStripPixels && taps.size() > 0) {
      done = first + clear / kStripPixels * kStripPixels;
      convolvePixels(operands, 0, first);
      strips(operands, first, done);
    }
  }
  convolvePixels(operands, done, x.output);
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
  (dtype == DType::Float32 ? convolveRow<float> : convolveRow<double>)(*this, row);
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
