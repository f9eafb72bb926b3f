#pragma once

#include "numeric/simd.h"
#include "tensorcast/float_format.h"

/// SIMD conversions between float32 and the narrower formats, derived from each format's record.
namespace tensorcast::simd {

template <const FloatFormat& kFormat>
struct NarrowFloat {
  static constexpr int kShift = 23 - kFormat.mantissaBits;
  static constexpr int kSignPosition = kFormat.exponentBits + kFormat.mantissaBits;
  static constexpr uint32_t kSign = 1U << kSignPosition;
  static constexpr uint32_t kTopExponent = kSign - (1U << kFormat.mantissaBits);
  static constexpr auto kSmallestNormal = static_cast<float>(kFormat.smallestNormal());
  /// What NaN is encoded as. In a format without one it is a marker, which is masked to zero afterwards.
  static constexpr uint16_t kNan = [] {
    switch (kFormat.specials) {
      case Specials::Ieee:
        return kTopExponent | (1U << (kFormat.mantissaBits - 1));
      case Specials::NanAtTop:
        return kSign - 1;
      case Specials::NanAtNegativeZero:
        return kSign;
      default:
        return 2 * kSign;
    }
  }();
  /// The value that the code after the largest would have. That code is infinity or NaN, as overflow requires.
  static constexpr auto kOverflow = static_cast<float>(
      kFormat.largest() + (kFormat.hasNan() ? powerOfTwo(kFormat.maxExponent()) * kFormat.epsilon() : 0));

  using Code = std::conditional_t<(kSignPosition > 7), uint16_t, uint8_t>;

  /// The code of each magnitude, to nearest with ties to even. NaN gives a number outside int16's range.
  static TC_INLINE I32 encodeMagnitude(F32 x) {
    const F32 magnitude = min(abs(x), splat(kOverflow));
    const I32 binade = max(as<int32_t>(magnitude) & 0x7f800000, as<int32_t>(splat(kSmallestNormal)));
    // Adding a power of two whose last place is the format's step lets the processor do the rounding.
    const U32 rounder = as<uint32_t>(binade) + (kShift << 23);
    const U32 steps = bitsOf(magnitude + as<float>(rounder)) - rounder;
    return steps + (as<uint32_t>(binade) >> kShift) - (std::bit_cast<uint32_t>(kSmallestNormal) >> kShift);
  }

  /// Eight codes, in 16-bit lanes.
  static TC_INLINE Vec<uint16_t> encode(F32 low, F32 high) {
    using U16 = Vec<uint16_t>;
    const U16 code = min<U16>(wasm_i16x8_narrow_i32x4(encodeMagnitude(low), encodeMagnitude(high)), splat(kNan));
    const U16 sign = (as<uint16_t>(wasm_i16x8_narrow_i32x4(low, high)) & 0x8000) >> (15 - kSignPosition);
    if constexpr (kFormat.specials == Specials::NanAtNegativeZero) return code | (sign & as<uint16_t>(code != 0));
    if constexpr (!kFormat.hasNan()) return (code | sign) & as<uint16_t>(code != kNan);
    return code | sign;
  }

  static TC_INLINE F32 decode(U32 code) {
    const U32 magnitudeCode = code & (kSign - 1);
    const F32 ifNormal = as<float>((magnitudeCode << kShift) + ((127 - kFormat.bias) << 23));
    // The second form is the value of a subnormal code, and is the smaller exactly for those. It stays clear of
    // float32 subnormals, which processors are slow on.
    U32 bits = bitsOf(min(ifNormal, ifNormal + ifNormal - kSmallestNormal));
    if constexpr (kFormat.specials == Specials::Ieee) {
      bits |= as<uint32_t>(as<int32_t>(magnitudeCode) > static_cast<int32_t>(kTopExponent - 1)) & 0x7f800000;
    } else if constexpr (kFormat.hasNan()) {
      bits |= as<uint32_t>((kFormat.specials == Specials::NanAtTop ? magnitudeCode : code) == kNan) & 0x7fc00000;
    }
    return as<float>(bits | ((code ^ magnitudeCode) << (31 - kSignPosition)));
  }
};

/// bfloat16 is the top half of a float32, so integer arithmetic does it all.
template <>
struct NarrowFloat<kBFloat16Format> {
  using Code = uint16_t;

  static TC_INLINE I32 encodeLanes(F32 x) {
    const U32 bits = bitsOf(x);
    const F32 rounded = as<float>(bits + 0x7fff + ((bits >> 16) & 1));
    return as<int32_t>(select(x == x, rounded, splat(__builtin_nanf("")))) >> 16;  // NOLINT(misc-redundant-expression)
  }
  static TC_INLINE Vec<uint16_t> encode(F32 low, F32 high) {
    return wasm_i16x8_narrow_i32x4(encodeLanes(low), encodeLanes(high));
  }
  static TC_INLINE F32 decode(U32 code) { return as<float>(code << 16); }
};

}  // namespace tensorcast::simd
