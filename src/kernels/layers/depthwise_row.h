#pragma once

#include "kernels/layers/window.h"
#include "kernels/products/epilogue.h"

namespace tensorcast {

/// An output row, with the input and the filter from the first row of taps that is not in the padding.
template <class T>
struct DepthwiseRow {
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

/// The loops of a depthwise convolution.
namespace depthwise_row {

using namespace simd;

/// The pixels that share their loads.
inline constexpr int32_t kStripPixels = 4;

/// The pixels [first, last), one at a time, for any window. Taps in the padding are skipped.
template <class T>
[[gnu::noinline]] void convolvePixels(const DepthwiseRow<T>& row, int32_t first, int32_t last) {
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
            sums(0, j) = multiplyAdd(load(in + j * kLanes<T>), load(weights + j * kLanes<T>), sums(0, j));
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
[[gnu::noinline]] void convolveStrips(const DepthwiseRow<float>& row, int32_t first, int32_t last) {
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
            if (tap >= 0 && tap < kTaps) sums(i, 0) = multiplyAdd(value, weights[tap], sums(i, 0));
          }
        }
      } while (--remaining > 0);
      row.finish(sums, pixel, channel);
    }
  }
}

template <class T>
[[gnu::noinline]] void convolve(const DepthwiseRow<T>& row) {
  const WindowAxis& x = row.x;
  int32_t done = 0;
  if constexpr (std::is_same_v<T, float>) {
    const int32_t first = std::max(0, (x.padding + x.stride - 1) / x.stride);
    const int32_t clear = std::min(x.output, (x.input + x.padding - x.taps) / x.stride + 1) - first;
    if (x.dilation == 1 && x.stride <= 2 && (x.taps == 3 || x.taps == 5) && clear >= kStripPixels && row.tapRows > 0) {
      done = first + clear / kStripPixels * kStripPixels;
      convolvePixels(row, 0, first);
      if (x.taps == 3) {
        x.stride == 1 ? convolveStrips<3, 1>(row, first, done) : convolveStrips<3, 2>(row, first, done);
      } else {
        x.stride == 1 ? convolveStrips<5, 1>(row, first, done) : convolveStrips<5, 2>(row, first, done);
      }
    }
  }
  convolvePixels(row, done, x.output);
}

}  // namespace depthwise_row
}  // namespace tensorcast
