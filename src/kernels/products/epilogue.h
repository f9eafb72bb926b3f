#pragma once

#include "numeric/simd.h"

namespace tensorcast {

enum class Activation : uint8_t { None, Clamp, Prelu, HardSwish };

/// What a float32 convolution does to its sums while they are in registers:
/// activation(products * scale + bias + addend). A null term is left out.
struct Epilogue {
  /// Each array has an entry for each channel, and then starts over for this many more, so that vectors can be loaded.
  static constexpr size_t kSlack = 8;

  const float* scale = nullptr;
  const float* bias = nullptr;
  /// Prelu's factors for negative values.
  const float* slopes = nullptr;
  Activation activation = Activation::None;
  /// The ends of the clamp. A hard swish is x * clamp(x + shift) * gain.
  float low = 0, high = 0, shift = 0, gain = 0;
  /// An activation too long to keep in registers. It is applied afterward, while the results are in the cache.
  void (*curve)(float* out, const float* in, size_t count) = nullptr;
};

/// The sums for kRows pixels and kVectors vectors of channels, which stay in registers.
template <class T, size_t kRows, size_t kVectors>
class Sums {
 public:
  using Vector = simd::Vec<T>;
  static constexpr size_t kLanes = simd::kLanes<T>;

  TC_INLINE Sums() {
    each([](Vector& sum, size_t, size_t) { sum = Vector{}; });
  }

  TC_INLINE Vector& operator()(size_t row, size_t vector) { return sums_[row][vector]; }

  /// Applies the epilogue, and writes rows `stride` elements apart. `addend` is laid out as `out` is, or null.
  TC_INLINE void finish(const Epilogue& epilogue, size_t channel, T* out, const T* addend, size_t stride) {
    if constexpr (std::is_same_v<T, float>) {
      withChannels(epilogue.scale, channel, [](Vector sum, Vector scale) { return sum * scale; });
      withChannels(epilogue.bias, channel, [](Vector sum, Vector bias) { return sum + bias; });
      if (addend != nullptr) {
        each([&](Vector& sum, size_t i, size_t j) { sum += simd::load(addend + i * stride + j * kLanes); });
      }
      activate(epilogue, channel);
    }
    each([&](Vector& sum, size_t i, size_t j) { simd::store(out + i * stride + j * kLanes, sum); });
  }

 private:
  template <class Visit>
  TC_INLINE void each(Visit visit) {
    TC_UNROLL for (size_t i = 0; i < kRows; ++i) {
      TC_UNROLL for (size_t j = 0; j < kVectors; ++j) visit(sums_[i][j], i, j);
    }
  }

  template <class Combine>
  TC_INLINE void withChannels(const float* terms, size_t channel, Combine combine) {
    if (terms == nullptr) return;
    each([&](Vector& sum, size_t, size_t j) { sum = combine(sum, simd::load(terms + channel + j * kLanes)); });
  }

  TC_INLINE void activate(const Epilogue& epilogue, size_t channel) {
    using simd::max, simd::min, simd::splat;
    if (epilogue.activation == Activation::None) return;
    const auto clamp = [&](Vector x) { return min(max(x, splat(epilogue.low)), splat(epilogue.high)); };
    if (epilogue.activation == Activation::Clamp) {
      each([&](Vector& sum, size_t, size_t) { sum = clamp(sum); });
    } else if (epilogue.activation == Activation::Prelu) {
      withChannels(epilogue.slopes, channel,
                   [](Vector sum, Vector slope) { return max(sum, Vector{}) + min(sum, Vector{}) * slope; });
    } else {
      each([&](Vector& sum, size_t, size_t) { sum = sum * (clamp(sum + epilogue.shift) * epilogue.gain); });
    }
  }

  Vector sums_[kRows][kVectors];
};

}  // namespace tensorcast
