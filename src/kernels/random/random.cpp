#include "kernels/random/random.h"

#include <cmath>

#include "kernels/elementwise/cast.h"
#include "numeric/elementary.h"

namespace tensorcast {
namespace {

using namespace simd;

template <size_t kWords>
void bitsLoop(const Tile& tile) {
  const auto& source = tile.with<RandomSource>();
  // Normals come in pairs, so the last element's partner is drawn too.
  source.stream.generate((source.offset + tile.position) * kWords, tile.output<uint32_t>(),
                         roundUp(tile.count, 2) * kWords);
}

/// TensorFlow makes a fraction from a word's low bits, and a double's high bits from the first of its two words.
template <class Float, int kBits = FloatTraits<Float>::kMantissaBits>
struct LowBitsFraction {
  TC_INLINE Vec<Float> operator()(Vec<Bits<Float>> bits) const {
    if constexpr (sizeof(Float) == 8) bits = wasm_i32x4_shuffle(bits, bits, 1, 0, 3, 2);
    return fractionFrom<Float>((bits << (FloatTraits<Float>::kMantissaBits - kBits)) &
                               FloatTraits<Float>::kMantissaMask);
  }
};

/// Turns two vectors of random bits into two of normals, by the Box-Muller transform of each adjacent pair.
template <class Float>
[[gnu::noinline]] void boxMuller(Float* out, const Bits<Float>* bits, size_t count) {
  constexpr size_t kStep = kLanes<Float>;
  using Wide __attribute__((vector_size(8 * kStep))) = double;
  for (size_t i = 0; i < count; i += 2 * kStep) {
    const Vec<Float> first = LowBitsFraction<Float>{}(load(bits + i));
    const Vec<Float> second = LowBitsFraction<Float>{}(load(bits + i + kStep));
    // TensorFlow keeps the logarithm's argument from 0 in this way, and rounds the angle once from double.
    const Vec<Float> radial = max(unzip<0>(first, second), splat(static_cast<Float>(1e-7)));
    const Wide angle = __builtin_convertvector(unzip<1>(first, second), Wide) * (2 * std::numbers::pi);
    const Vec<Float> radius = __builtin_elementwise_sqrt(-2 * ReducedLogarithm<Vec<Float>>::of(radial).logarithm());
    const auto [sine, cosine] = sineCosine(__builtin_convertvector(angle, Vec<Float>));
    store(out + i, zip<0>(sine * radius, cosine * radius));
    store(out + i + kStep, zip<1>(sine * radius, cosine * radius));
  }
}

template <class Float>
void normalLoop(const Tile& tile) {
  boxMuller(tile.output<Float>(), tile.input<Bits<Float>>(0), tile.count);
}

/// Each vector of results has its own stretch of the stream, from which it takes the first normals that are in range.
template <class Float>
void truncatedNormalLoop(const Tile& tile) {
  constexpr size_t kResults = kLanes<Float>;
  constexpr uint64_t kWordsReservedPerResult = 256;
  const RandomStream& stream = tile.with<RandomSource>().stream;
  for (size_t i = 0; i < tile.count; i += kResults) {
    Float* out = tile.output<Float>() + i;
    uint64_t block = (tile.position + i) * kWordsReservedPerResult / 4;
    for (size_t found = 0; found < kResults; block += 2) {
      const std::array words{philoxBlock(stream.skipped(block)), philoxBlock(stream.skipped(block + 1))};
      Float candidates[2 * kResults];
      boxMuller(candidates, std::bit_cast<std::array<Bits<Float>, 2 * kResults>>(words).data(), 2 * kResults);
      for (const Float candidate : candidates) {
        if (found < kResults && std::abs(candidate) < 2) out[found++] = candidate;
      }
    }
  }
}

template <class T>
void integerLoop(const Tile& tile) {
  const T low = *tile.input<T>(1);
  const T range = *tile.input<T>(2) - low;
  forEachStep<1, T, T>(tile, [=](T* out, const T* bits, const T*) { *out = low + *bits % range; });
}

}  // namespace

Value randomBits(Pipeline& pipeline, const RandomSource& source, DType dtype) {
  if (widthOf(dtype) == 8) return pipeline.apply(bitsLoop<2>, DType::UInt64, {}, &source);
  return pipeline.apply(bitsLoop<1>, DType::UInt32, {}, &source);
}

Value unitUniform(Pipeline& pipeline, const RandomSource& source, DType dtype) {
  Loop loop = unaryLoop<uint32_t, LowBitsFraction<float>, 4>;
  if (dtype == DType::Float64) loop = unaryLoop<uint64_t, LowBitsFraction<double>>;
  if (dtype == DType::Float16) loop = unaryLoop<uint32_t, LowBitsFraction<float, kFloat16Format.mantissaBits>>;
  if (dtype == DType::BFloat16) loop = unaryLoop<uint32_t, LowBitsFraction<float, kBFloat16Format.mantissaBits>>;
  return cast(pipeline, pipeline.apply(loop, computeType(dtype), {randomBits(pipeline, source, dtype)}), dtype);
}

Value unitNormal(Pipeline& pipeline, const RandomSource& source, DType dtype) {
  const Loop loop = dtype == DType::Float64 ? normalLoop<double> : normalLoop<float>;
  return cast(pipeline, pipeline.apply(loop, computeType(dtype), {randomBits(pipeline, source, dtype)}), dtype);
}

Value unitTruncatedNormal(Pipeline& pipeline, const RandomSource& source, DType dtype) {
  const Loop loop = dtype == DType::Float64 ? truncatedNormalLoop<double> : truncatedNormalLoop<float>;
  return cast(pipeline, pipeline.apply(loop, computeType(dtype), {}, &source), dtype);
}

Value uniformIntegers(Pipeline& pipeline, const RandomSource& source, Value low, Value high) {
  const Loop loop = low.dtype == DType::Int64 ? integerLoop<uint64_t> : integerLoop<uint32_t>;
  return pipeline.apply(loop, low.dtype, {randomBits(pipeline, source, low.dtype), low, high});
}

}  // namespace tensorcast
