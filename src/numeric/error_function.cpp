#include "numeric/error_function.h"

#include <cstring>
#include <span>

#include "numeric/chebyshev.h"
#include "numeric/elementary.h"
#include "numeric/transcendental.h"

namespace tensorcast {
namespace {

using namespace simd;
using detail::polynomial;

constexpr Quad kInverseRootPi = 0.564189583547756286948079451560772586L;  // NOLINT(modernize-use-std-numbers)

/// erf(x) / x - 1, of the square of x, by Taylor's series.
constexpr Quad erfExcess(Quad square) {
  Quad sum = 0;
  Quad term = 2 * kInverseRootPi;
  for (int n = 0; n < 100; ++n) {
    sum += term / (2 * n + 1);
    term *= -square / (n + 1);
  }
  return sum - 1;
}

constexpr Quad erfcBySeries(Quad x) { return 1 - x * (1 + erfExcess(x * x)); }

/// e^(x^2) erfc(x). Far from zero, it is Laplace's continued fraction.
constexpr Quad scaledErfc(Quad x) {
  Quad nested = 1;
  if (x < 3) {
    for (int n = 80; n > 0; --n) nested = 1 + nested * x * x / n;
    return nested * erfcBySeries(x);
  }
  for (int n = 120; n > 0; --n) nested = x + n / (2 * nested);
  return kInverseRootPi / nested;
}

/// The fourth root of erfc(1 + u), which a polynomial follows far better than it does erfc.
constexpr Quad fourthRootOfErfc(Quad u) {
  const Quad target = erfcBySeries(1 + u);
  Quad root = 1;
  for (int step = 0; step < 40; ++step) root = (3 * root + target / (root * root * root)) / 4;
  return root;
}

/// Where t = (x - kPivot) / (x + kPivot) is zero.
constexpr double kPivot = 3;

/// (1 + 2x) e^(x^2) erfc(x) - 1, which stays below 0.3, as a function of t (Shepherd and Laframboise, 1981).
constexpr Quad erfcExcess(Quad t) {
  const Quad x = kPivot * (1 + t) / (1 - t);
  return (1 + 2 * x) * scaledErfc(x) - 1;
}

/// For sizes up to 1.
template <size_t kTerms, class V>
TC_INLINE V erfNearZero(V x) {
  static constexpr auto kExcess = chebyshevFit<Lane<V>, kTerms>(erfExcess, 0, 1);
  return x + x * polynomial(kExcess, x * x);
}

/// e^(x^2) erfc(x) for x from 0 to kReach.
template <size_t kTerms, int kReach>
TC_INLINE F64 scaledErfcOf(F64 x) {
  static constexpr auto kExcess = chebyshevFit<double, kTerms>(erfcExcess, -1, (kReach - kPivot) / (kReach + kPivot));
  return (1 + polynomial(kExcess, (x - kPivot) / (x + kPivot))) / (1 + 2 * x);
}

[[gnu::noinline]] F64 erfOfSmall(F64 x) { return erfNearZero<13>(x); }

[[gnu::noinline]] F64 erfcOfPositive(F64 x) {
  constexpr int kUnderflow = 28;
  x = min(x, splat<double>(kUnderflow));
  const transcendental::Extended exponent = transcendental::exactProduct(-x, x);
  return scaledErfcOf<25, kUnderflow>(x) * transcendental::expOfSum(exponent.high, exponent.low);
}

/// (x + kPivot) e^(x^2) erfc(x) / 2, as a function of t.
constexpr Quad halfErfcFactor(Quad t) {
  const Quad x = kPivot * (1 + t) / (1 - t);
  return (x + kPivot) * scaledErfc(x) / 2;
}

constexpr size_t kGeluVectors = 64;

/// Each stage is a loop of its own, short enough for the processor to overlap many vectors, and for its constants to
/// stay in registers.
[[gnu::noinline]] void geluOfVectors(float* out, const float* in, size_t vectors) {
  using Traits = FloatTraits<float>;
  // Past this, erfc is below the least normal float, which TensorFlow flushes to zero.
  constexpr float kReach = 9.3F;
  constexpr auto kCenter = static_cast<float>(kPivot);
  static constexpr auto kFactor = chebyshevFit<float, 9>(halfErfcFactor, -1, (kReach - kPivot) / (kReach + kPivot));
  struct {
    F32 size, inverse, rest, power;
  } states[kGeluVectors];
  const std::span stages(states, vectors);
  const float* from = in;
  for (auto& state : stages) {
    const F32 unbounded = abs(load(from)) * (std::numbers::sqrt2_v<float> / 2);
    state.size = min(unbounded, splat(kReach));
    state.inverse = wasm_v128_and(1 / (state.size + kCenter), unbounded < kReach);
    from += kLanes<float>;
  }
  for (auto& state : stages) {
    // The square of the upper 12 bits is exact.
    const F32 upper = as<float>(bitsOf(state.size) & 0xFFFFF000U);
    const auto exponent = ReducedExponent<F32>::of(-upper * upper);
    state.rest = exponent.rest + (upper - state.size) * (upper + state.size);
    state.power = as<float>((bitsOf(exponent.biased) << Traits::kMantissaBits) - Traits::kOne);
  }
  for (auto& state : stages) state.inverse *= polynomial(kFactor, (state.size - kCenter) * state.inverse);
  for (const auto& state : stages) {
    const F32 tail = (ReducedExponent<F32>{state.rest, {}}.fraction() + 1) * state.inverse * state.power;
    const F32 x = load(in);
    store(out, x * select(x < 0, tail, 1 - tail));
    in += kLanes<float>;
    out += kLanes<float>;
  }
}

}  // namespace

void gelu(float* out, const float* in, size_t count) {
  const size_t whole = count - count % kLanes<float>;
  for (size_t i = 0; i < whole; i += kGeluVectors * kLanes<float>) {
    geluOfVectors(out + i, in + i, std::min(kGeluVectors, (whole - i) / kLanes<float>));
  }
  if (whole == count) return;
  float rest[kLanes<float>] = {};
  std::memcpy(rest, in + whole, (count - whole) * sizeof(float));
  geluOfVectors(rest, rest, 1);
  std::memcpy(out + whole, rest, (count - whole) * sizeof(float));
}

void errorFunction(float* out, const float* in, size_t count) {
  static constexpr auto kRoot = chebyshevFit<float, 11>(fourthRootOfErfc, 0, 3);
  for (size_t i = 0; i < count; i += kLanes<float>) {
    const F32 x = load(in + i);
    const F32 size = min(abs(x), splat(4.0F));
    const F32 root = polynomial(kRoot, size - 1);
    const F32 square = root * root;
    store(out + i, withSignOf(select(size < 1, erfNearZero<7>(size), 1 - square * square), x));
  }
}

void errorFunction(double* out, const double* in, size_t count) {
  for (size_t i = 0; i < count; i += kLanes<double>) {
    const F64 x = load(in + i);
    store(out + i, withSignOf(select(abs(x) < 1, erfOfSmall(abs(x)), 1 - erfcOfPositive(abs(x))), x));
  }
}

// In doubles, where the square is exact, but with only the terms that a float needs.
void complementaryErrorFunction(float* out, const float* in, size_t count) {
  constexpr int kUnderflow = 11;
  for (size_t i = 0; i < count; i += kLanes<double>) {
    const F64 x = loadAs<double>(in + i);
    const F64 size = min(abs(x), splat<double>(kUnderflow));
    const auto exponent = ReducedExponent<F64>::of(-size * size);
    const F64 gaussian = exponent.scaled(detail::series<8, detail::inverseFactorial>(exponent.rest));
    const F64 tail = scaledErfcOf<11, kUnderflow>(size) * gaussian;
    wasm_v128_store64_lane(out + i, wasm_f32x4_demote_f64x2_zero(select(x < 0, 2 - tail, tail)), 0);
  }
}

void complementaryErrorFunction(double* out, const double* in, size_t count) {
  for (size_t i = 0; i < count; i += kLanes<double>) {
    const F64 x = load(in + i);
    const F64 tail = erfcOfPositive(abs(x));
    store(out + i, select(abs(x) < 0.6, 1 - erfOfSmall(x), select(x < 0, 2 - tail, tail)));
  }
}

}  // namespace tensorcast
