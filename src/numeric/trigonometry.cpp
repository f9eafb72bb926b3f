#include "numeric/trigonometry.h"

#include <cmath>

#include "numeric/elementary.h"

namespace tensorcast {
namespace {

using namespace simd;

/// Up to here, a quarter turn in two doubles leaves every float's remainder with more than a float's precision.
constexpr float kLargestReducible = 0x1p20F;

double byLibrary(Circular function, double angle) {
  if (function == Circular::Sine) return std::sin(angle);
  return function == Circular::Cosine ? std::cos(angle) : std::tan(angle);
}

/// An angle as rest + quadrant pi / 2.
struct ReducedAngle {
  F64 rest;
  U64 quadrant;

  static TC_INLINE ReducedAngle of(F64 angle) {
    // 33 bits, whose multiples up to 2^20 are exact.
    constexpr double kHigh = static_cast<double>(static_cast<uint64_t>(detail::kPreciseHalfPi * 0x1p32)) * 0x1p-32;
    constexpr auto kLow = static_cast<double>(detail::kPreciseHalfPi - kHigh);
    const F64 rounded = angle * (2 * std::numbers::inv_pi) + FloatTraits<double>::kRounder;
    const F64 turns = rounded - FloatTraits<double>::kRounder;
    return {(angle - turns * kHigh) - turns * kLow, bitsOf(rounded)};
  }
};

/// In doubles, since the quotient of two rounded floats can be off by three places.
[[gnu::noinline]] F64 tangent(F64 rest, U64 quadrant) {
  const auto [sine, cosine] = sineCosineInQuadrant<5>(rest, quadrant);
  return sine / cosine;
}

}  // namespace

void circularFunction(Circular function, float* out, const float* in, size_t count) {
  const uint32_t lead = function == Circular::Cosine ? 1 : 0;
  for (size_t i = 0; i < count; i += kLanes<float>) {
    const F32 angle = load(in + i);
    const ReducedAngle low = ReducedAngle::of(widen<0>(angle));
    const ReducedAngle high = ReducedAngle::of(widen<1>(angle));
    F32 result;
    if (function == Circular::Tangent) {
      result = narrowed(tangent(low.rest, low.quadrant), tangent(high.rest, high.quadrant));
    } else {
      const U32 quadrant = unzip<0>(as<uint32_t>(low.quadrant), as<uint32_t>(high.quadrant)) + lead;
      result = sineCosineInQuadrant<5>(narrowed(low.rest, high.rest), quadrant).sine;
    }
    // The series loses the sign of a zero.
    store(out + i, select((angle == 0) & (result == 0), angle, result));
    for (uint32_t far = wasm_i32x4_bitmask(abs(angle) > kLargestReducible); far != 0; far &= far - 1) {
      const size_t at = i + std::countr_zero(far);
      out[at] = static_cast<float>(byLibrary(function, in[at]));
    }
  }
}

void circularFunction(Circular function, double* out, const double* in, size_t count) {
  for (size_t i = 0; i < count; ++i) out[i] = byLibrary(function, in[i]);
}

}  // namespace tensorcast
