#include "kernels/layers/pooling.h"

#include <cstring>

#include "kernels/pipeline/lane_ops.h"

namespace tensorcast {
namespace {

using namespace simd;

/// The part of a window that is on the input. Offsets and strides count elements.
struct Patch {
  size_t out, in;
  size_t rows, columns, rowStride, channels;
};

using PatchLoop = void (*)(const Patch&, std::byte* out, const std::byte* in, const std::byte* other);

/// Runs `loop` on every window. One that adds into the input's positions keeps each image on one thread.
void forEachPatch(const Context& context, const Pooling& pooling, bool byImage, PatchLoop loop, std::byte* out,
                  const std::byte* in, const std::byte* other = nullptr) {
  const auto& [batch, y, x] = pooling.window;
  const size_t channels = pooling.channels;
  const size_t unit = byImage ? y.output : 1;
  if (byImage) std::memset(out, 0, pooling.window.inputPixels() * channels * widthOf(pooling.dtype));
  const size_t grain = grainFor(uint64_t{unit} * x.output * channels * pooling.window.taps());
  context.parallelFor(batch * y.output / unit, grain, [&](size_t begin, size_t end, size_t /*thread*/) {
    for (size_t row = begin * unit; row < end * unit; ++row) {
      const auto position = static_cast<int32_t>(row % y.output);
      const TapRange rows = y.inside(position);
      const size_t top = row / y.output * y.input + y.origin(position) + rows.first;
      for (int32_t pixel = 0; pixel < x.output; ++pixel) {
        const TapRange columns = x.inside(pixel);
        loop({(row * x.output + pixel) * channels, (top * x.input + x.origin(pixel) + columns.first) * channels,
              static_cast<size_t>(rows.size()), static_cast<size_t>(columns.size()), x.input * channels, channels},
             out, in, other);
      }
    }
  });
}

/// A vector of channels; or with kWhole false, one channel in every lane.
template <bool kWhole, class T>
TC_INLINE Vec<T> loadChannels(const T* from) {
  return kWhole ? load(from) : splat(*from);
}

/// As in TensorFlow's pooling, a NaN is passed over.
struct Larger {
  template <class V>
  TC_INLINE V operator()(V largest, V value) const {
    return max(largest, value);
  }
};

template <class T, class Op>
void reducePatch(const Patch& patch, std::byte* output, const std::byte* input, const std::byte* /*other*/) {
  T* const out = reinterpret_cast<T*>(output) + patch.out;
  const size_t channels = patch.channels;
  const auto band = [&]<size_t kVectors, bool kWhole>(size_t channel) __attribute__((always_inline)) {
    constexpr bool kAverages = std::is_same_v<Op, lane_ops::Sum>;
    const Vec<T> identity = splat(kAverages ? T{0} : std::numeric_limits<T>::lowest());
    Vec<T> total[kVectors];
    TC_UNROLL for (size_t k = 0; k < kVectors; ++k) total[k] = identity;
    for (size_t i = 0; i < patch.rows; ++i) {
      const T* in = reinterpret_cast<const T*>(input) + patch.in + i * patch.rowStride + channel;
      // Summing by rows keeps the rounding error of a large window small.
      Vec<T> ofRow[kVectors];
      TC_UNROLL for (size_t k = 0; k < kVectors; ++k) ofRow[k] = kAverages ? identity : total[k];
      for (size_t j = 0; j < patch.columns; ++j, in += channels) {
        TC_UNROLL for (size_t k = 0; k < kVectors; ++k) {
          ofRow[k] = Op{}(ofRow[k], loadChannels<kWhole>(in + k * kLanes<T>));
        }
      }
      TC_UNROLL for (size_t k = 0; k < kVectors; ++k) total[k] = kAverages ? total[k] + ofRow[k] : ofRow[k];
    }
    TC_UNROLL for (size_t k = 0; k < kVectors; ++k) {
      if constexpr (kAverages) total[k] /= static_cast<T>(patch.rows * patch.columns);
      if constexpr (kWhole) {
        store(out + channel + k * kLanes<T>, total[k]);
      } else {
        out[channel] = total[k][0];
      }
    }
  };
  size_t channel = 0;
  if constexpr (std::is_same_v<T, float>) {
    for (; channel + 4 * kLanes<T> <= channels; channel += 4 * kLanes<T>) band.template operator()<4, true>(channel);
  }
  for (; channel + kLanes<T> <= channels; channel += kLanes<T>) band.template operator()<1, true>(channel);
  for (; channel < channels; ++channel) band.template operator()<1, false>(channel);
}

template <class T>
void spreadOverPatch(const Patch& patch, std::byte* output, const std::byte* input, const std::byte* /*other*/) {
  const T* const gradient = reinterpret_cast<const T*>(input) + patch.out;
  const T share = 1 / static_cast<T>(patch.rows * patch.columns);
  for (size_t i = 0; i < patch.rows; ++i) {
    T* out = reinterpret_cast<T*>(output) + patch.in + i * patch.rowStride;
    for (size_t j = 0; j < patch.columns; ++j, out += patch.channels) {
      size_t k = 0;
      for (; k + kLanes<T> <= patch.channels; k += kLanes<T>)
        store(out + k, load(out + k) + load(gradient + k) * share);
      for (; k < patch.channels; ++k) out[k] += gradient[k] * share;
    }
  }
}

/// Moves values between each channel's maximum and the output pixel: toward the maximum if kSpreads.
template <class T, bool kSpreads>
void followMaxima(const Patch& patch, std::byte* output, const std::byte* input, const std::byte* other) {
  T* const out = reinterpret_cast<T*>(output);
  const T* const in = reinterpret_cast<const T*>(input);
  const T* const values = reinterpret_cast<const T*>(other);
  const bool empty = patch.rows == 0 || patch.columns == 0;
  if (empty && !kSpreads) std::memset(out + patch.out, 0, patch.channels * sizeof(T));
  if (empty) return;
  const auto band = [&]<bool kWhole>(size_t channel) __attribute__((always_inline)) {
    Vec<T> largest = loadChannels<kWhole>(in + patch.in + channel);
    auto where = splat<Bits<T>>(patch.in + channel);
    for (size_t i = 0; i < patch.rows; ++i) {
      size_t at = patch.in + i * patch.rowStride + channel;
      for (size_t j = 0; j < patch.columns; ++j, at += patch.channels) {
        const Vec<T> value = loadChannels<kWhole>(in + at);
        where = select(largest < value, splat<Bits<T>>(at), where);
        largest = max(largest, value);
      }
    }
    TC_UNROLL for (size_t lane = 0; lane < (kWhole ? kLanes<T> : 1); ++lane) {
      const size_t at = static_cast<size_t>(where[lane]) + lane;
      if constexpr (kSpreads) {
        out[at] += values[patch.out + channel + lane];
      } else {
        out[patch.out + channel + lane] = values[at];
      }
    }
  };
  size_t channel = 0;
  for (; channel + kLanes<T> <= patch.channels; channel += kLanes<T>) band.template operator()<true>(channel);
  for (; channel < patch.channels; ++channel) band.template operator()<false>(channel);
}

}  // namespace

void Pooling::maximum(const Context& context, std::byte* out, const std::byte* in) const {
  const PatchLoop wide = dtype == DType::Float64 ? reducePatch<double, Larger> : reducePatch<int64_t, Larger>;
  forEachPatch(context, *this, false, dtype == DType::Float32 ? reducePatch<float, Larger> : wide, out, in);
}

void Pooling::average(const Context& context, std::byte* out, const std::byte* in) const {
  using lane_ops::Sum;
  const PatchLoop loop = dtype == DType::Float32 ? reducePatch<float, Sum> : reducePatch<double, Sum>;
  forEachPatch(context, *this, false, loop, out, in);
}

void Pooling::spreadEvenly(const Context& context, std::byte* out, const std::byte* gradient) const {
  const PatchLoop loop = dtype == DType::Float32 ? spreadOverPatch<float> : spreadOverPatch<double>;
  forEachPatch(context, *this, true, loop, out, gradient);
}

void Pooling::spreadToMaxima(const Context& context, std::byte* out, const std::byte* in,
                             const std::byte* gradient) const {
  const PatchLoop loop = dtype == DType::Float32 ? followMaxima<float, true> : followMaxima<double, true>;
  forEachPatch(context, *this, true, loop, out, in, gradient);
}

void Pooling::takeAtMaxima(const Context& context, std::byte* out, const std::byte* in, const std::byte* values) const {
  const PatchLoop loop = dtype == DType::Float32 ? followMaxima<float, false> : followMaxima<double, false>;
  forEachPatch(context, *this, false, loop, out, in, values);
}

void sumNeighbors(const Context& context, float* out, const float* in, size_t rows, size_t length, size_t radius) {
  radius = std::min(radius, length - 1);
  context.parallelFor(rows, grainFor(uint64_t{length} * (2 * radius + 1)), [&](size_t begin, size_t end, size_t) {
    for (size_t row = begin * length; row < end * length; row += length) {
      for (size_t i = 0; i < length;) {
        if (i >= radius && i + radius + kLanes<float> <= length) {
          F32 sum{};
          for (size_t j = i - radius; j <= i + radius; ++j) sum += load(in + row + j);
          store(out + row + i, sum);
          i += kLanes<float>;
        } else {
          float sum = 0;
          for (size_t j = i - std::min(i, radius); j <= std::min(i + radius, length - 1); ++j) sum += in[row + j];
          out[row + i++] = sum;
        }
      }
    }
  });
}

}  // namespace tensorcast
