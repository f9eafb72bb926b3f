#include "kernels/elementwise/arithmetic.h"
#include "kernels/elementwise/cast.h"
#include "numeric/complex.h"
#include "numeric/elementary.h"
#include "numeric/transcendental.h"
#include "tensorcast/error.h"

namespace tensorcast {
namespace {

using namespace simd;

/// x^y from |x|^y, with the special cases of C's pow.
template <class V, class Float = Lane<V>>
TC_INLINE V signedPower(V magnitude, V x, V y) {
  const V one = splat<Float>(1);
  const auto whole = trunc(y) == y;
  const auto odd = whole & (trunc(y / 2) != y / 2);
  magnitude = select((y == 0) | (abs(x) == 1), one, magnitude);
  const auto undefined = (x < 0) & ~whole & (x > -std::numeric_limits<Float>::infinity());
  const V result = select(odd, withSignOf(magnitude, x), magnitude);
  return select(y == 2, x * x, as<Float>(wasm_v128_or(result, undefined)));
}

/// Doubles have the precision to spare for exp(y log x). Squares and cubes, which are most of the powers in networks,
/// are products; they are so in every lane, so that a result does not depend on its neighbours.
void floatPower(const Tile& tile) {
  constexpr size_t kRun = 256;
  constexpr size_t kStep = kLanes<float>;
  for (size_t start = 0; start < tile.count; start += kRun) {
    const size_t count = roundUp(std::min(kRun, tile.count - start), kStep);
    float* out = tile.output<float>() + start;
    const float* x = tile.input<float>(0) + start;
    const float* y = tile.input<float>(1) + start;
    const auto isProduct = [&](size_t i) { return (load(y + i) == 2) | (load(y + i) == 3); };
    const auto product = [&](size_t i) {
      const F32 square = load(x + i) * load(x + i);
      return select(load(y + i) == 2, square, square * load(x + i));
    };
    size_t done = 0;
    for (; done < count && wasm_i32x4_all_true(isProduct(done)); done += kStep) store(out + done, product(done));
    if (done == count) continue;
    double wide[kRun];
    for (size_t i = done; i < count; i += 2) store(wide + i, abs(loadAs<double>(x + i)));
    mapInStages<Log>(wide + done, wide + done, count - done);
    for (size_t i = done; i < count; i += 2) store(wide + i, load(wide + i) * loadAs<double>(y + i));
    mapInStages<Exp>(wide + done, wide + done, count - done);
    for (size_t i = done; i < count; i += kStep) {
      const F32 general = signedPower(narrowed(load(wide + i), load(wide + i + 2)), load(x + i), load(y + i));
      store(out + i, select(isProduct(i), product(i), general));
    }
  }
}

struct DoublePower {
  TC_INLINE F64 operator()(F64 x, F64 y) const { return signedPower(transcendental::positivePower(abs(x), y), x, y); }
};

void complexPower(const Tile& tile) {
  using complex::Complex;
  forEachStep<1, Complex, Complex>(
      tile, [](Complex* out, const Complex* a, const Complex* b) { *out = complex::pow(*a, *b); });
}

/// By squaring, with products that wrap. The context is the operands' DTypeInfo.
void integerPower(const Tile& tile) {
  const bool isSigned = tile.with<DTypeInfo>().kind == Kind::Int;
  forEachStep<1, uint64_t, uint64_t>(tile, [=](uint64_t* out, const uint64_t* base, const uint64_t* exponent) {
    if (isSigned && static_cast<int64_t>(*exponent) < 0) {
      fail(ErrorCode::InvalidValue, "an integer cannot be raised to the negative power {}; cast it to a float first",
           *exponent);
    }
    uint64_t result = 1;
    for (uint64_t factor = *base, bits = *exponent; bits != 0; bits >>= 1, factor *= factor) {
      result *= (bits & 1) != 0 ? factor : 1;
    }
    *out = result;
  });
}

}  // namespace

Value power(Pipeline& pipeline, Value base, Value exponent) {
  using enum DType;
  if (isInteger(base.dtype)) {
    pipeline.noteRefusals();
    return applyIn(pipeline, Int64, integerPower, base, exponent, &info(base.dtype));
  }
  if (kComplex.has(base.dtype)) return applyIn(pipeline, Complex128, complexPower, base, exponent);
  if (base.dtype == Float64) return applyIn(pipeline, Float64, binaryLoop<double, DoublePower, 1>, base, exponent);
  return applyIn(pipeline, Float32, floatPower, base, exponent);
}

}  // namespace tensorcast
