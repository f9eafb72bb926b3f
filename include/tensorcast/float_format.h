#pragma once

#include <bit>
#include <cstdint>

namespace tensorcast {

/// Which codes of a format are not finite numbers.
enum class Specials : uint8_t {
  Ieee,               ///< The top exponent holds the infinities and NaNs.
  NanAtTop,           ///< No infinity; the top code of each sign is NaN.
  NanAtNegativeZero,  ///< No infinity and one zero; the sign bit alone is NaN.
  None,
};

/// 2^exponent, for exponents of normal doubles.
constexpr double powerOfTwo(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

struct FloatFormat {
  int exponentBits;
  int mantissaBits;
  int bias;
  Specials specials;

  constexpr bool hasInfinity() const { return specials == Specials::Ieee; }
  constexpr bool hasNan() const { return specials != Specials::None; }
  constexpr int minExponent() const { return 1 - bias; }
  constexpr int maxExponent() const { return (1 << exponentBits) - (hasInfinity() ? 2 : 1) - bias; }
  constexpr double epsilon() const { return powerOfTwo(-mantissaBits); }
  constexpr double smallestNormal() const { return powerOfTwo(minExponent()); }
  constexpr double smallestSubnormal() const { return smallestNormal() * epsilon(); }
  constexpr double largest() const {
    return (2 - (specials == Specials::NanAtTop ? 2 : 1) * epsilon()) * powerOfTwo(maxExponent());
  }
};

inline constexpr FloatFormat kFloat64Format{11, 52, 1023, Specials::Ieee};
inline constexpr FloatFormat kFloat32Format{8, 23, 127, Specials::Ieee};
inline constexpr FloatFormat kFloat16Format{5, 10, 15, Specials::Ieee};
inline constexpr FloatFormat kBFloat16Format{8, 7, 127, Specials::Ieee};
inline constexpr FloatFormat kE5M2Format{5, 2, 15, Specials::Ieee};
inline constexpr FloatFormat kE4M3FNFormat{4, 3, 7, Specials::NanAtTop};
inline constexpr FloatFormat kE4M3FNUZFormat{4, 3, 8, Specials::NanAtNegativeZero};
inline constexpr FloatFormat kE4M3B11FNUZFormat{4, 3, 11, Specials::NanAtNegativeZero};
inline constexpr FloatFormat kE5M2FNUZFormat{5, 2, 16, Specials::NanAtNegativeZero};
inline constexpr FloatFormat kE2M1FNFormat{2, 1, 1, Specials::None};

}  // namespace tensorcast
