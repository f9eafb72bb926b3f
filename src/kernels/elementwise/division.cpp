#include <cmath>
#include <functional>

#include "kernels/elementwise/arithmetic.h"
#include "kernels/elementwise/cast.h"
#include "kernels/elementwise/unary.h"
#include "numeric/complex.h"
#include "tensorcast/error.h"

namespace tensorcast {
namespace {

using namespace simd;

/// Integer operands are converted inside the loop, where the divider's time hides the work.
template <class In>
void divideLoop(const Tile& tile) {
  using Float = std::conditional_t<(sizeof(In) < 4) || std::is_same_v<In, float>, float, double>;
  mapPointers<Float, In, 4>(tile, [](const In* a, const In* b) { return loadAs<Float>(a) / loadAs<Float>(b); });
}

void divideComplex(const Tile& tile) {
  using complex::Complex;
  forEachStep<1, Complex, Complex>(
      tile, [](Complex* out, const Complex* a, const Complex* b) { *out = complex::divide(*a, *b); });
}

template <class T>
void refuseZeroDivisors(const Tile& tile) {
  const T* divisors = tile.input<T>(1);
  const size_t whole = tile.count / kLanes<T> * kLanes<T>;
  v128_t zeros{};
  for (size_t i = 0; i < whole; i += kLanes<T>) zeros = wasm_v128_or(zeros, load(divisors + i) == 0);
  if (wasm_v128_any_true(zeros) || std::any_of(divisors + whole, divisors + tile.count, std::logical_not<>())) {
    fail(ErrorCode::InvalidValue,
         "integer division by zero; divide gives an infinity instead, and divideNoNan gives 0");
  }
}

/// The floor of a quotient of 32-bit integers is exact in float64.
template <class T, bool kModulo>
void floorDivide32(const Tile& tile) {
  refuseZeroDivisors<uint32_t>(tile);
  mapPointers<T, T, 1>(tile, [](const T* a, const T* b) {
    const auto pair = [&](size_t at) {
      const F64 quotient = wasm_f64x2_floor(loadAs<double>(a + at) / loadAs<double>(b + at));
      return as<uint32_t>(quotient + FloatTraits<double>::kRounder);
    };
    const U32 quotient = unzip<0>(pair(0), pair(2));
    return kModulo ? bitsOf(load(a)) - quotient * bitsOf(load(b)) : quotient;
  });
}

template <class T, bool kModulo>
void floorDivide64(const Tile& tile) {
  refuseZeroDivisors<uint64_t>(tile);
  forEachStep<1, uint64_t, T>(tile, [](uint64_t* out, const T* left, const T* right) {
    const auto a = static_cast<uint64_t>(*left);
    const auto b = static_cast<uint64_t>(*right);
    // Dividing the lowest int64 by -1 would trap.
    uint64_t quotient = std::is_signed_v<T> && b == UINT64_MAX ? 0 - a : static_cast<uint64_t>(*left / *right);
    if (std::is_signed_v<T> && quotient * b != a && static_cast<int64_t>(a ^ b) < 0) --quotient;
    *out = kModulo ? a - quotient * b : quotient;
  });
}

template <bool kModulo>
Value integerFloorDivision(Pipeline& pipeline, Value a, Value b) {
  using enum DType;
  if (a.dtype == Int64) return applyIn(pipeline, Int64, floorDivide64<int64_t, kModulo>, a, b);
  if (a.dtype == UInt64) return applyIn(pipeline, UInt64, floorDivide64<uint64_t, kModulo>, a, b);
  if (a.dtype == UInt32) return applyIn(pipeline, UInt32, floorDivide32<uint32_t, kModulo>, a, b);
  return applyIn(pipeline, Int32, floorDivide32<int32_t, kModulo>, a, b);
}

/// std::fmod, which works a bit at a time, with a short cut for modest quotients.
double truncatedRemainder(double a, double b) {
  const double dividend = std::abs(a);
  const double divisor = std::abs(b);
  const double quotient = std::trunc(dividend / divisor);
  if (!(quotient < 0x1p25 && divisor < 0x1p990)) return std::fmod(a, b);
  // Both products are exact, since the quotient and each part of the divisor have at most 27 bits.
  const auto high = std::bit_cast<double>(std::bit_cast<uint64_t>(divisor) & (UINT64_MAX << 27));
  const double remainder = (dividend - quotient * high) - quotient * (divisor - high);
  return std::copysign(remainder < 0 ? remainder + divisor : remainder, a);
}

void floorModuloFloat(const Tile& tile) {
  forEachStep<1, double, double>(tile, [](double* out, const double* a, const double* b) {
    const double remainder = truncatedRemainder(*a, *b);
    // Adding -0 changes nothing, not even a zero's sign, and spares a branch that cannot be predicted.
    const F64 divisor = splat(*b);
    const F64 result = splat(remainder);
    *out = (result + select((result != 0) & ((result < 0) ^ (divisor < 0)), divisor, splat(-0.0)))[0];
  });
}

}  // namespace

DType quotientType(DType operands) {
  if (!isInteger(operands)) return operands;
  return widthOf(operands) <= 2 ? DType::Float32 : DType::Float64;
}

Value divide(Pipeline& pipeline, Value a, Value b) {
  if (kComplex.has(a.dtype)) return applyIn(pipeline, DType::Complex128, divideComplex, a, b);
  const Loop loop = withElementType(computeType(a.dtype), []<class T>(T) -> Loop { return divideLoop<T>; });
  if (kHalves.has(a.dtype)) return applyIn(pipeline, DType::Float32, loop, a, b);
  return pipeline.apply(loop, quotientType(a.dtype), {a, b});
}

Value floorDivide(Pipeline& pipeline, Value a, Value b) {
  return isInteger(a.dtype) ? integerFloorDivision<false>(pipeline, a, b) : floor(pipeline, divide(pipeline, a, b));
}

Value floorModulo(Pipeline& pipeline, Value a, Value b) {
  if (isInteger(a.dtype)) return integerFloorDivision<true>(pipeline, a, b);
  return applyIn(pipeline, DType::Float64, floorModuloFloat, a, b);
}

}  // namespace tensorcast
