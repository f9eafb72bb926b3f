#include "numeric/transcendental.h"

#include "numeric/chebyshev.h"
#include "numeric/elementary.h"

namespace tensorcast::transcendental {
namespace {

using namespace simd;
using detail::Split;

constexpr Split<double> kLn2(detail::kPreciseLn2);
constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// Past this, 1 is nothing beside x^2.
constexpr double kHuge = 0x1p28;

/// Exact when `larger` is the larger in size.
TC_INLINE Extended exactSum(F64 larger, F64 smaller) {
  const F64 sum = larger + smaller;
  return {sum, (larger - sum) + smaller};
}

/// The logarithm of a finite positive number to about 64 bits, which is what a power near overflow needs.
TC_INLINE Extended extendedLog(F64 x) {
  const auto [n, f, s] = Log::reduce(x);
  // log(1 + f) = 2 (s + s^3 / 3 + s^5 / 5 + ...), whose first two terms are kept in two parts.
  const Extended divisor = exactSum(splat(2.0), f);
  const Extended back = exactProduct(s, divisor.high);
  const F64 sLow = (((f - back.high) - back.low) - s * divisor.low) / divisor.high;
  const Extended square = exactProduct(s, s);
  const Extended cube = exactProduct(square.high, s);
  const F64 third = cube.high / 3;
  const F64 thirdLow = (((cube.high - 2 * third) - third) + (cube.low + square.low * s)) / 3;
  const F64 tail = cube.high * square.high *
                   detail::series<11, [](size_t i) { return 1 / static_cast<double>(2 * i + 5); }>(square.high);
  const Extended leading = exactSum(s, third);
  const Extended total = exactSum(n * kLn2.high, 2 * leading.high);
  const F64 small = leading.low + thirdLow + sLow / (1 - square.high);
  return exactSum(total.high, (total.low + n * kLn2.low + 2 * small) + 2 * tail);
}

/// `moderate`, or where e^size would overflow first, half of that.
F64 orHalfExponential(F64 moderate, F64 size) {
  const auto large = size > 700;
  if (!wasm_v128_any_true(large)) return moderate;
  return select(large, expOfSum(size - kLn2.high, splat(-kLn2.low)), moderate);
}

/// log(1 + moderate), or log(2 size) for a huge size.
F64 orLogOfDouble(F64 moderate, F64 size) {
  const auto huge = size > kHuge;
  return log1p(select(huge, size - 1, moderate)) + select(huge, splat(std::numbers::ln2), F64{});
}

/// (atan(z) - z) / z^3, of the square of z.
constexpr Quad arctangentTail(Quad square) {
  Quad sum = 0;
  for (int n = 83; n >= 3; n -= 2) sum = -Quad{1} / n - square * sum;
  return sum;
}

}  // namespace

[[gnu::noinline]] Extended exactProduct(F64 a, F64 b) {
  const auto highHalf = [](F64 x) {
    const F64 spread = x * (0x1p27 + 1);
    return spread - (spread - x);
  };
  const F64 aHigh = highHalf(a), aLow = a - aHigh;
  const F64 bHigh = highHalf(b), bLow = b - bHigh;
  const F64 product = a * b;
  return {product, (((aHigh * bHigh - product) + aHigh * bLow) + aLow * bHigh) + aLow * bLow};
}

[[gnu::noinline]] F64 expOfSum(F64 high, F64 low) {
  ReducedExponent<F64> reduced = Exp::reduce(high);
  const auto inRange = abs(high) < 1000;
  const F64 restHigh = select(inRange, high - reduced.n() * kLn2.high, reduced.rest);
  const F64 restLow = select(inRange, low - reduced.n() * kLn2.low, F64{});
  reduced.rest = restHigh + restLow;
  const Extended leading = exactSum(splat(1.0), restHigh);
  return reduced.scaled(leading.high + ((leading.low + restLow) + reduced.curvature()));
}

F64 exp(F64 x) { return expOfSum(x, F64{}); }
[[gnu::noinline]] F64 expm1(F64 x) { return Expm1::finish(x, Expm1::reduce(x)); }
[[gnu::noinline]] F64 log(F64 x) { return Log::finish(x, Log::reduce(x)); }
[[gnu::noinline]] F64 log1p(F64 x) { return Log1p::finish(x, Log1p::reduce(x)); }

F64 positivePower(F64 x, F64 y) {
  const Extended logarithm = extendedLog(x);
  const F64 special = select(x == 0, splat(-kInfinity), x);
  const Extended exponent = exactProduct(select((x > 0) & (x < kInfinity), logarithm.high, special), y);
  return expOfSum(exponent.high, exponent.low + logarithm.low * y);
}

F64 sinh(F64 x) {
  const F64 size = abs(x);
  const F64 e = expm1(size);
  const F64 share = e / (e + 1);
  return withSignOf(orHalfExponential(select(size < 1, e - e * share / 2, (e + share) / 2), size), x);
}

F64 cosh(F64 x) {
  const F64 size = abs(x);
  const F64 e = expm1(size);
  const F64 halfShare = e / (2 * e + 2);
  return orHalfExponential(select(size < 1, e * halfShare + 1, e / 2 + (1 - halfShare)), size);
}

F64 asinh(F64 x) {
  const F64 size = abs(x);
  return withSignOf(orLogOfDouble(size + x * x / (1 + sqrt(1 + x * x)), size), x);
}

F64 acosh(F64 x) {
  const F64 excess = max(x - 1, splat(-1.0));
  return orLogOfDouble(excess + sqrt(excess * excess + 2 * excess), x);
}

F64 atanh(F64 x) {
  const F64 size = abs(x);
  const F64 ratio = 2 * size / (1 - size);
  return withSignOf(log1p(select(size < 0.5, 2 * size + size * ratio, ratio)) / 2, x);
}

[[gnu::noinline]] F64 atan2(F64 y, F64 x) {
  static constexpr auto kTail = chebyshevFit<double, 13>(arctangentTail, 0, 0.25);
  constexpr Split<double> kEighthTurn(detail::kPreciseHalfPi / 2);
  const auto steep = abs(y) > abs(x);
  const F64 larger = select(steep, abs(y), abs(x));
  const F64 smaller = select(steep, abs(x), abs(y));
  // From a ratio of 1/2 up, the angle is measured from the diagonal. Halving keeps the sum from overflowing.
  const auto diagonal = (smaller + smaller >= larger) & (smaller > 0) & ((larger < kInfinity) | (smaller == larger));
  const F64 shrink = select(larger > 1, splat(0.5), splat(1.0));
  const F64 ratio = select(diagonal, (smaller - larger) * shrink, smaller) /
                    select(diagonal, smaller * shrink + larger * shrink, larger);
  const F64 z = select(smaller == larger, F64{}, ratio);
  F64 angle = z + z * (z * z) * detail::polynomial(kTail, z * z);
  F64 eighths = select(diagonal, splat(1.0), F64{});
  const auto behind = as<int64_t>(x) < 0;
  eighths = select(steep, 2 - eighths, eighths);
  eighths = select(behind, 4 - eighths, eighths);
  angle = select(steep ^ behind, -angle, angle);
  return withSignOf(eighths * kEighthTurn.high + (eighths * kEighthTurn.low + angle), y);
}

F64 atan(F64 x) { return atan2(x, splat(1.0)); }

namespace {

/// The root of 1 - x^2, in whichever form rounds less.
F64 otherLeg(F64 x) {
  const F64 gap = 1 - abs(x);
  return sqrt(select(gap > 0.4, 1 - x * x, 2 * gap - gap * gap));
}

}  // namespace

F64 asin(F64 x) { return atan2(x, otherLeg(x)); }
F64 acos(F64 x) { return atan2(otherLeg(x), x); }

}  // namespace tensorcast::transcendental
