#include "kernels/random/stochastic.h"

#include <cmath>
#include <limits>

#include "kernels/elementwise/cast.h"

namespace tensorcast {
namespace {

using namespace simd;

/// Rounds a magnitude up with a probability equal to its fraction. Every step is exact.
template <class V, class Float = Lane<V>>
TC_INLINE V roundMagnitude(V magnitude, Vec<Bits<Float>> bits) {
  const V u = fractionFrom<Float>(bits >> (8 * sizeof(Float) - FloatTraits<Float>::kMantissaBits));
  const V low = trunc(magnitude);
  return low + as<Float>(wasm_v128_and(u < magnitude - low, splat<Float>(1)));
}

template <class Float>
void toIntegerLoop(const Tile& tile) {
  mapPointers<Float, Float>(tile, [](const Float* in, const Float* bits) {
    const Vec<Float> x = load(in);
    return withSignOf(roundMagnitude(abs(x), bitsOf(load(bits))), x);
  });
}

/// The context is the target's format, whose steps must all be normal numbers in Float.
template <class Float>
void toFloatLoop(const Tile& tile) {
  using Traits = FloatTraits<Float>;
  using V = Vec<Float>;
  const auto& format = tile.with<FloatFormat>();
  const V largest = splat(static_cast<Float>(format.largest()));
  const V smallestNormal = splat(static_cast<Float>(format.smallestNormal()));
  const auto toStep = splat(static_cast<Bits<Float>>(format.mantissaBits) << Traits::kMantissaBits);
  // No magnitude equals NaN, so a format without infinities saturates them.
  const V kept = splat(format.hasInfinity() ? std::numeric_limits<Float>::infinity() : static_cast<Float>(NAN));
  mapPointers<Float, Float, 1>(tile, [&](const Float* in, const Float* bits) {
    const V x = load(in);
    const V magnitude = min(abs(x), largest);
    const auto step = bitsOf(max(as<Float>(bitsOf(magnitude) & Traits::kExponentMask), smallestNormal)) - toStep;
    const V inSteps = magnitude * as<Float>(2 * Traits::kOne - step);
    const V rounded = roundMagnitude(inSteps, bitsOf(load(bits))) * as<Float>(step);
    return withSignOf(max(rounded, as<Float>(wasm_v128_and(abs(x) == kept, kept))), x);
  });
}

/// The 16 bits that bfloat16 drops are the fraction itself, so the rule is one integer addition.
void toBFloat16Loop(const Tile& tile) {
  mapPointers<float, float>(tile, [](const float* in, const float* bits) {
    const F32 x = load(in);
    const F32 magnitude = min(abs(x), splat(static_cast<float>(kBFloat16Format.largest())));
    const F32 rounded = as<float>((bitsOf(magnitude) + (~bitsOf(load(bits)) >> 16)) & 0xffff0000);
    return select(abs(x) < INFINITY, withSignOf(rounded, x), x);
  });
}

}  // namespace

Value roundStochastically(Pipeline& pipeline, Value x, DType to, const RandomSource& source) {
  if (to == x.dtype || to == DType::Float64) return x;
  const bool single = x.dtype == DType::Float32;
  Loop loop = single ? toFloatLoop<float> : toFloatLoop<double>;
  if (isInteger(to)) loop = single ? toIntegerLoop<float> : toIntegerLoop<double>;
  if (single && to == DType::BFloat16) loop = toBFloat16Loop;
  return pipeline.apply(loop, x.dtype, {x, randomBits(pipeline, source, x.dtype)}, info(to).format);
}

Value stochasticCast(Pipeline& pipeline, Value x, DType to, const RandomSource& source) {
  if (to == x.dtype) return x;
  return cast(pipeline, roundStochastically(pipeline, cast(pipeline, x, computeType(x.dtype)), to, source), to);
}

}  // namespace tensorcast
