#include "kernels/layers/resize.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/movement/copy.h"
#include "numeric/simd.h"
#include "tensorcast/tensor.h"

namespace tensorcast {
namespace {

using namespace simd;

size_t sourcesOf(Interpolation method) { return size_t{1} << static_cast<int>(method); }

/// Keys's cubic, at a distance from 0 to 2. TensorFlow evaluates it in double and rounds it.
float cubicWeight(double a, double x, bool near) {
  return static_cast<float>(near ? ((a + 2) * x - (a + 3)) * x * x + 1 : ((a * x - 5 * a) * x + 8 * a) * x - 4 * a);
}

Blend blendAt(const Resizing& resizing, size_t position, float scale, size_t size) {
  const auto clamped = [size](float index) {
    return static_cast<size_t>(std::clamp<int64_t>(static_cast<int64_t>(index), 0, size - 1));
  };
  const float scaled = (static_cast<float>(position) + (resizing.halfPixelCenters ? 0.5F : 0.0F)) * scale;
  if (resizing.method == Interpolation::Nearest) {
    return {{clamped(resizing.alignCorners ? std::round(scaled) : std::floor(scaled))}, {1}};
  }
  const float source = resizing.halfPixelCenters ? scaled - 0.5F : scaled;
  const float below = std::floor(source);
  const float fraction = source - below;
  if (resizing.method == Interpolation::Bilinear) {
    return {{clamped(below), clamped(std::ceil(source))}, {1 - fraction, fraction}};
  }
  // TensorFlow looks the weights up in a table with this many steps.
  constexpr float kSteps = 1024;
  const float offset = std::nearbyint(fraction * kSteps) / kSteps;
  Blend blend{};
  float total = 0;
  for (int i = 0; i < 4; ++i) {
    const float index = below + static_cast<float>(i - 1);
    blend.sources[i] = clamped(index);
    const float distance = std::abs(offset - static_cast<float>(i - 1));
    // With half-pixel centers, positions off the image are dropped and the rest scaled up; without, the edge repeats.
    if (resizing.halfPixelCenters && static_cast<float>(blend.sources[i]) != index) continue;
    blend.weights[i] = cubicWeight(resizing.halfPixelCenters ? -0.5 : -0.75, distance, i == 1 || i == 2);
    total += blend.weights[i];
  }
  if (resizing.halfPixelCenters && total != 0) {
    for (float& weight : blend.weights) weight *= 1 / total;
  }
  return blend;
}

TC_INLINE void interpolate(float* out, const float* a, const float* b, float fraction, size_t count) {
  mapElements(out, count, [&](auto read) { return read(a) + (read(b) - read(a)) * fraction; });
}

void blendFour(float* out, const float* in, size_t count, const Blend& blend) {
  const auto& [at, weights] = blend;
  mapElements(out, count, [&](auto read) {
    return read(in + at[0] * count) * weights[0] + read(in + at[1] * count) * weights[1] +
           read(in + at[2] * count) * weights[2] + read(in + at[3] * count) * weights[3];
  });
}

/// The output rows [begin, end), counted through all images.
struct Rows {
  const Resizing& resizing;
  const Blends &down, &across;
  size_t begin, end;

  const Blend& blend(size_t row) const { return down[row % resizing.outHeight]; }
  size_t firstSource(size_t row) const { return row / resizing.outHeight * resizing.inHeight; }

  void nearest(std::byte* out, const std::byte* in, size_t pixelBytes) const {
    const size_t rowBytes = resizing.outWidth * pixelBytes;
    const std::byte* previous = nullptr;
    for (size_t row = begin; row < end; ++row) {
      std::byte* to = out + row * rowBytes;
      const std::byte* from = in + (firstSource(row) + blend(row).sources[0]) * resizing.inWidth * pixelBytes;
      if (std::exchange(previous, from) == from) {
        copyBytes(to, to - rowBytes, rowBytes);
        continue;
      }
      for (size_t x = 0; x < resizing.outWidth; ++x) {
        copyBytes(to + x * pixelBytes, from + across[x].sources[0] * pixelBytes, pixelBytes);
      }
    }
  }

  /// Input rows are resized across once, into one half of `scratch` if they are even and the other if odd.
  void bilinear(float* out, const float* in, float* scratch) const {
    const size_t channels = resizing.channels;
    const size_t length = resizing.outWidth * channels;
    size_t held[2] = {SIZE_MAX, SIZE_MAX};
    const auto resized = [&](size_t source) {
      float* const to = scratch + source % 2 * length;
      if (std::exchange(held[source % 2], source) == source) return to;
      const float* const from = in + source * resizing.inWidth * channels;
      for (size_t x = 0; x < resizing.outWidth; ++x) {
        const auto& [at, weights] = across[x];
        interpolate(to + x * channels, from + at[0] * channels, from + at[1] * channels, weights[1], channels);
      }
      return to;
    };
    for (size_t row = begin; row < end; ++row) {
      const auto& [at, weights] = blend(row);
      const float* const upper = resized(firstSource(row) + at[0]);
      interpolate(out + row * length, upper, resized(firstSource(row) + at[1]), weights[1], length);
    }
  }

  void bicubic(float* out, const float* in, float* scratch) const {
    const size_t channels = resizing.channels;
    const size_t length = resizing.inWidth * channels;
    for (size_t row = begin; row < end; ++row) {
      blendFour(scratch, in + firstSource(row) * length, length, blend(row));
      for (size_t x = 0; x < resizing.outWidth; ++x) {
        blendFour(out + (row * resizing.outWidth + x) * channels, scratch, channels, across[x]);
      }
    }
  }

  template <class T>
  [[gnu::noinline]] void addToSources(T* out, const Blend& blend, const T* values, size_t count) const {
    for (size_t i = 0; i < sourcesOf(resizing.method); ++i) {
      T* const to = out + blend.sources[i] * count;
      const T weight = blend.weights[i];
      mapElements(to, count, [&](auto read) { return read(to) + read(values) * weight; });
    }
  }

  template <class T>
  void spread(std::byte* out, const std::byte* gradient, std::byte* scratch) const {
    const size_t channels = resizing.channels;
    const size_t length = resizing.inWidth * channels;
    T* const line = reinterpret_cast<T*>(scratch);
    for (size_t row = begin; row < end; ++row) {
      std::memset(line, 0, length * sizeof(T));
      const T* const from = reinterpret_cast<const T*>(gradient) + row * resizing.outWidth * channels;
      for (size_t x = 0; x < resizing.outWidth; ++x) addToSources(line, across[x], from + x * channels, channels);
      addToSources(reinterpret_cast<T*>(out) + firstSource(row) * length, blend(row), line, length);
    }
  }
};

}  // namespace

Blends::Blends(const Resizing& resizing, size_t in, size_t out) : storage_(int64_t{out} * sizeof(Blend)) {
  const size_t ends = resizing.alignCorners && out > 1 ? 1 : 0;
  const float scale = static_cast<float>(in - ends) / static_cast<float>(out - ends);
  for (size_t i = 0; i < out; ++i) reinterpret_cast<Blend*>(storage_.data())[i] = blendAt(resizing, i, scale, in);
}

void Resizing::run(const Context& context, DType dtype, std::byte* out, const std::byte* in) const {
  const Blends down(*this, inHeight, outHeight);
  const Blends across(*this, inWidth, outWidth);
  const size_t scratchPixels = method == Interpolation::Bilinear ? 2 * outWidth : inWidth;
  const Buffer scratch(int64_t{context.threads()} * scratchPixels * channels * sizeof(float));
  const size_t grain = grainFor(uint64_t{outWidth} * channels * sourcesOf(method));
  context.parallelFor(batch * outHeight, grain, [&](size_t begin, size_t end, size_t thread) {
    const Rows rows{*this, down, across, begin, end};
    if (method == Interpolation::Nearest) return rows.nearest(out, in, channels * widthOf(dtype));
    (rows.*(method == Interpolation::Bilinear ? &Rows::bilinear : &Rows::bicubic))(
        reinterpret_cast<float*>(out), reinterpret_cast<const float*>(in),
        reinterpret_cast<float*>(scratch.data()) + thread * scratchPixels * channels);
  });
}

void Resizing::spread(const Context& context, DType dtype, std::byte* out, const std::byte* gradient) const {
  const Blends down(*this, inHeight, outHeight);
  const Blends across(*this, inWidth, outWidth);
  const size_t rowBytes = inWidth * channels * widthOf(dtype);
  const Buffer scratch(int64_t{context.threads()} * rowBytes);
  std::memset(out, 0, batch * inHeight * rowBytes);
  const size_t grain = grainFor(uint64_t{outHeight} * outWidth * channels * sourcesOf(method));
  context.parallelFor(batch, grain, [&](size_t begin, size_t end, size_t thread) {
    const Rows rows{*this, down, across, begin * outHeight, end * outHeight};
    (rows.*(dtype == DType::Float32 ? &Rows::spread<float> : &Rows::spread<double>))(
        out, gradient, scratch.data() + thread * rowBytes);
  });
}

}  // namespace tensorcast
