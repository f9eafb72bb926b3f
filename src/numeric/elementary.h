#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

#include "numeric/simd.h"

/// exp, log and their relatives for vectors of float or double. They use only IEEE arithmetic, so they give the same
/// bits everywhere. Each reduces its argument to a small range and sums a Taylor series there.
namespace tensorcast::simd {
namespace detail {

constexpr double inverseFactorial(size_t n) { return n < 2 ? 1 : inverseFactorial(n - 1) / static_cast<double>(n); }

/// The sum of coefficients[i] * x^i. Odd and even terms are summed apart, to halve the latency.
template <size_t kTerms, class V>
TC_INLINE V polynomial(const std::array<Lane<V>, kTerms>& coefficients, V x) {
  const V square = x * x;
  V sums[2];
  TC_UNROLL for (size_t i = kTerms; i-- > 0;) {
    sums[i % 2] = i + 2 >= kTerms ? splat(coefficients[i]) : sums[i % 2] * square + coefficients[i];
  }
  return sums[0] + sums[1] * x;
}

/// The sum of kCoefficient(i) * x^i for i below kTerms.
template <size_t kTerms, auto kCoefficient, class V>
TC_INLINE V series(V x) {
  static constexpr auto kTable = [] {
    std::array<Lane<V>, kTerms> table{};
    for (size_t i = 0; i < kTerms; ++i) table[i] = static_cast<Lane<V>>(kCoefficient(i));
    return table;
  }();
  return polynomial(kTable, x);
}

constexpr double exponentialTerm(size_t i) { return inverseFactorial(i + 2); }

/// Five terms that do for float what six would: for |x| <= a, x^5 is close to (20 a^2 x^3 - 5 a^4 x) / 16.
constexpr double economizedExponentialTerm(size_t i) {
  constexpr double kSquare = std::numbers::ln2 * std::numbers::ln2 / 4;
  constexpr double kShares[] = {0, -5 * kSquare * kSquare / 16, 0, 20 * kSquare / 16, 0};
  return exponentialTerm(i) + kShares[i] * exponentialTerm(5);
}

// libc++'s long double constants have only the digits of a double, which would leave a split nothing to add.
inline constexpr long double kPreciseLn2 =
    0.693147180559945309417232121458176568L;  // NOLINT(modernize-use-std-numbers)
inline constexpr long double kPreciseHalfPi = 1.570796326794896619231321691639751442L;

/// A constant in two parts. The first has so few bits that its small integer multiples are exact.
template <class Float>
struct Split {
  Float high, low;
  constexpr explicit Split(long double value) {
    constexpr auto kScale = static_cast<long double>(FloatTraits<Float>::kSingle ? 1ULL << 14 : 1ULL << 38);
    high = static_cast<Float>(static_cast<long double>(static_cast<uint64_t>(value * kScale)) / kScale);
    low = static_cast<Float>(value - high);
  }
};

}  // namespace detail

/// An exponent as n ln 2 + rest. `biased` has n plus twice the bias in its low bits.
template <class V, class Float = Lane<V>>
struct ReducedExponent {
  using Traits = FloatTraits<Float>;
  V rest, biased;

  static TC_INLINE ReducedExponent of(V x) {
    constexpr detail::Split<Float> kLn2(detail::kPreciseLn2);
    constexpr Float kRounder = Traits::kRounder + 2 * Traits::kBias;
    const V biased = x * std::numbers::log2e_v<Float> + kRounder;
    const V n = biased - kRounder;
    return {(x - n * kLn2.high) - n * kLn2.low, biased};
  }

  TC_INLINE V n() const { return biased - (Traits::kRounder + 2 * Traits::kBias); }

  /// e^rest - 1 - rest.
  TC_INLINE V curvature() const {
    constexpr auto kTerm = Traits::kSingle ? detail::economizedExponentialTerm : detail::exponentialTerm;
    return rest * rest * detail::series<(Traits::kSingle ? 5 : 12), kTerm>(rest);
  }

  /// e^rest - 1.
  TC_INLINE V fraction() const { return rest + curvature(); }

  /// 2^n is applied as two factors, since it may be out of range when the result is not.
  TC_INLINE V scaled(V x) const {
    const auto half = (bitsOf(biased) << (Traits::kMantissaBits - 1)) & Traits::kExponentMask;
    return x * as<Float>(half) * as<Float>((bitsOf(biased) << Traits::kMantissaBits) - half);
  }

  TC_INLINE V exponential() const { return scaled(fraction() + 1); }
};

/// The functions come in two stages, finish(x, reduce(x)), so that a loop can run each stage on its own.
struct Exp {
  template <class V, class Float = Lane<V>>
  static TC_INLINE ReducedExponent<V> reduce(V x) {
    // Far enough out to overflow and to underflow to zero.
    constexpr Float kReach = FloatTraits<Float>::kSingle ? 150 : 1100;
    return ReducedExponent<V>::of(min(max(x, splat(-kReach)), splat(kReach)));
  }

  template <class V>
  static TC_INLINE V finish(V /*x*/, ReducedExponent<V> reduced) {
    return reduced.exponential();
  }
};

struct Expm1 {
  template <class V, class Float = Lane<V>>
  static TC_INLINE V clamped(V x) {
    // Far enough out to give -1 and to overflow.
    return min(max(x, splat<Float>(-40)), splat<Float>(FloatTraits<Float>::kSingle ? 89 : 710));
  }

  template <class V>
  static TC_INLINE ReducedExponent<V> reduce(V x) {
    return ReducedExponent<V>::of(clamped(x));
  }

  template <class V, class Float = Lane<V>, class Traits = FloatTraits<Float>>
  static TC_INLINE V finish(V x, ReducedExponent<V> reduced) {
    constexpr detail::Split<Float> kLn2(detail::kPreciseLn2);
    // The rest is taken in its two parts again, as the sum cancels enough to show its rounding.
    const V high = clamped(x) - reduced.n() * kLn2.high;
    const V low = reduced.curvature() - reduced.n() * kLn2.low;
    const V halfScale = as<Float>(((bitsOf(reduced.biased) - 1) << Traits::kMantissaBits) - Traits::kOne);
    const V half = ((halfScale - Float{0.5}) + halfScale * high) + halfScale * low;
    return select(abs(x) < Float{0x1p-60}, x, half + half);
  }
};

struct Tanh {
  template <class V>
  static TC_INLINE ReducedExponent<V> reduce(V x) {
    const V magnitude = min(abs(x), splat<Lane<V>>(20));
    return ReducedExponent<V>::of(magnitude + magnitude);
  }

  template <class V, class Traits = FloatTraits<Lane<V>>>
  static TC_INLINE V finish(V x, ReducedExponent<V> reduced) {
    const V scale = as<Lane<V>>((bitsOf(reduced.biased) << Traits::kMantissaBits) - Traits::kOne);
    const V expMinusOne = scale * reduced.fraction() + (scale - 1);
    return withSignOf(expMinusOne / (expMinusOne + 2), x);
  }
};

struct Sigmoid {
  template <class V>
  static TC_INLINE ReducedExponent<V> reduce(V x) {
    return Exp::reduce(-abs(x));
  }

  template <class V>
  static TC_INLINE V finish(V x, ReducedExponent<V> reduced) {
    const V small = reduced.exponential();
    return select(x < 0, small, splat<Lane<V>>(1)) / (small + 1);
  }
};

/// A number as 2^n (1 + f), with 1 + f between the roots of 1/2 and 2, and s = f / (f + 2).
template <class V, class Float = Lane<V>>
struct ReducedLogarithm {
  V n, f, s;

  /// For positive normal numbers only.
  static TC_INLINE ReducedLogarithm of(V x) {
    using Traits = FloatTraits<Float>;
    constexpr auto kRootHalf = std::bit_cast<Bits<Float>>(std::numbers::sqrt2_v<Float> / 2);
    const auto shifted = bitsOf(x) + (Traits::kOne - kRootHalf);
    const V biased = as<Float>((shifted >> Traits::kMantissaBits) | std::bit_cast<Bits<Float>>(Traits::kRounder));
    const V f = as<Float>((shifted & Traits::kMantissaMask) + kRootHalf) - 1;
    return {biased - (Traits::kRounder + Traits::kBias), f, f / (f + 2)};
  }

  TC_INLINE V logarithm() const { return logarithmPlus(n * detail::Split<Float>(detail::kPreciseLn2).low); }

  /// All but the low part of n ln 2, for which `small` stands.
  TC_INLINE V logarithmPlus(V small) const {
    constexpr detail::Split<Float> kLn2(detail::kPreciseLn2);
    // log(1 + f) = 2 atanh(s), and 2s = f - s f.
    constexpr size_t kTerms = FloatTraits<Float>::kSingle ? 4 : 10;
    const V tail = s * s * detail::series<kTerms, [](size_t i) { return 2 / static_cast<double>(2 * i + 3); }>(s * s);
    return n * kLn2.high + (f - (s * (f - tail) - small));
  }
};

struct Log {
  template <class V, class Float = Lane<V>>
  static TC_INLINE ReducedLogarithm<V> reduce(V x) {
    const auto subnormal = x < std::numeric_limits<Float>::min();
    auto reduced = ReducedLogarithm<V>::of(select(subnormal, x * Float{0x1p54}, x));
    reduced.n -= as<Float>(wasm_v128_and(subnormal, splat<Float>(54)));
    return reduced;
  }

  template <class V, class Float = Lane<V>>
  static TC_INLINE V finish(V x, ReducedLogarithm<V> reduced) {
    constexpr Float kInfinity = std::numeric_limits<Float>::infinity();
    const V special = select(x == 0, splat(-kInfinity), as<Float>(wasm_v128_or(x, x < 0)));
    return select((x > 0) & (x < kInfinity), reduced.logarithm(), special);
  }
};

struct Log1p {
  template <class V>
  static TC_INLINE ReducedLogarithm<V> reduce(V x) {
    return ReducedLogarithm<V>::of(x + 1);
  }

  template <class V, class Float = Lane<V>>
  static TC_INLINE V finish(V x, ReducedLogarithm<V> reduced) {
    constexpr Float kInfinity = std::numeric_limits<Float>::infinity();
    constexpr detail::Split<Float> kLn2(detail::kPreciseLn2);
    const V sum = x + 1;
    const V lostInSum = (x - (sum - 1)) / sum;
    const V special = select(sum == 0, splat(-kInfinity), as<Float>(wasm_v128_or(x, sum < 0)));
    return select((sum > 0) & (x < kInfinity) & (x != 0), reduced.logarithmPlus(reduced.n * kLn2.low + lostInSum),
                  special);
  }
};

/// Writes Function(in) for whole vectors, until `count` elements are covered. In one pass the chain of
/// dependent steps is too long for a processor to overlap, so each stage takes a short run of them in turn.
template <class Function, class Float>
[[gnu::noinline]] void mapInStages(Float* out, const Float* in, size_t count) {
  constexpr size_t kStep = kLanes<Float>;
  constexpr size_t kRun = 64;
  decltype(Function::reduce(Vec<Float>{})) reduced[kRun];
  for (const Float* const end = in + count; in < end;) {
    auto* last = reduced;
    const Float* const stop = std::min(end, in + kRun * kStep);
    for (const Float* x = in; x < stop; x += kStep) *last++ = Function::reduce(load(x));
    for (const auto* next = reduced; next < last; ++next, in += kStep, out += kStep) {
      store(out, Function::finish(load(in), *next));
    }
  }
}

template <class V>
struct SineCosine {
  V sine, cosine;
};

/// Of r + quadrant pi / 2, where r is at most pi / 4 in size. Only the two low bits of the quadrant are read.
template <size_t kTerms, class V, class Float = Lane<V>>
TC_INLINE SineCosine<V> sineCosineInQuadrant(V r, Vec<Bits<Float>> quadrant) {
  const V z = -(r * r);
  const V sine = r + r * z * detail::series<kTerms, [](size_t i) { return detail::inverseFactorial(2 * i + 3); }>(z);
  const V cosine = 1 + z * detail::series<kTerms, [](size_t i) { return detail::inverseFactorial(2 * i + 2); }>(z);
  const auto swapped = (quadrant & 1) != 0;
  const auto negatedInLowerHalf = [](V value, auto quarter) {
    return as<Float>(bitsOf(value) ^ ((quarter & 2) << (8 * sizeof(Float) - 2)));
  };
  return {negatedInLowerHalf(select(swapped, cosine, sine), quadrant),
          negatedInLowerHalf(select(swapped, sine, cosine), quadrant + 1)};
}

/// For angles from 0 to 2 pi only.
template <class V, class Float = Lane<V>>
TC_INLINE SineCosine<V> sineCosine(V angle) {
  using Traits = FloatTraits<Float>;
  constexpr detail::Split<Float> kQuarterTurn(detail::kPreciseHalfPi);
  const V rounded = angle * (2 * std::numbers::inv_pi_v<Float>)+Traits::kRounder;
  const V turns = rounded - Traits::kRounder;
  const V r = (angle - turns * kQuarterTurn.high) - turns * kQuarterTurn.low;
  return sineCosineInQuadrant<(Traits::kSingle ? 4 : 8)>(r, bitsOf(rounded));
}

}  // namespace tensorcast::simd
