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

/// Which way a quotient is rounded, and whether it or the remainder is wanted. It is the context of the loops below.
struct Division {
  bool floored, modulo;
};

constexpr Division kFloorDivide{true, false}, kFloorModulo{true, true};
constexpr Division kTruncateDivide{false, false}, kTruncateModulo{false, true};

/// The whole part of a quotient of 32-bit integers is exact in float64.
template <class T>
void divide32(const Tile& tile) {
  refuseZeroDivisors<uint32_t>(tile);
  const Division kind = tile.with<Division>();
  mapPointers<T, T, 1>(tile, [=](const T* a, const T* b) {
    const auto pair = [&](size_t at) {
      const F64 ratio = loadAs<double>(a + at) / loadAs<double>(b + at);
      const F64 quotient = kind.floored ? __builtin_elementwise_floor(ratio) : trunc(ratio);
      return as<uint32_t>(quotient + FloatTraits<double>::kRounder);
    };
    const U32 quotient = unzip<0>(pair(0), pair(2));
    return kind.modulo ? bitsOf(load(a)) - quotient * bitsOf(load(b)) : quotient;
  });
}

template <class T>
void divide64(const Tile& tile) {
  refuseZeroDivisors<uint64_t>(tile);
  const Division kind = tile.with<Division>();
  forEachStep<1, uint64_t, T>(tile, [=](uint64_t* out, const T* left, const T* right) {
    const auto a = static_cast<uint64_t>(*left);
    const auto b = static_cast<uint64_t>(*right);
    // Dividing the lowest int64 by -1 would trap.
    uint64_t quotient = std::is_signed_v<T> && b == UINT64_MAX ? 0 - a : static_cast<uint64_t>(*left / *right);
    if (std::is_signed_v<T> && kind.floored && quotient * b != a && static_cast<int64_t>(a ^ b) < 0) --quotient;
    *out = kind.modulo ? a - quotient * b : quotient;
  });
}

Value divideIntegers(Pipeline& pipeline, const Division& kind, Value a, Value b) {
  using enum DType;
  pipeline.noteRefusals();
  if (a.dtype == Int64) return applyIn(pipeline, Int64, divide64<int64_t>, a, b, &kind);
  if (a.dtype == UInt64) return applyIn(pipeline, UInt64, divide64<uint64_t>, a, b, &kind);
  if (a.dtype == UInt32) return applyIn(pipeline, UInt32, divide32<uint32_t>, a, b, &kind);
  return applyIn(pipeline, Int32, divide32<int32_t>, a, b, &kind);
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

void moduloFloat(const Tile& tile) {
  const bool floored = tile.with<Division>().floored;
  forEachStep<1, double, double>(tile, [=](double* out, const double* a, const double* b) {
    const double remainder = truncatedRemainder(*a, *b);
    // Adding -0 changes nothing, not even a zero's sign, and spares a branch that cannot be predicted.
    const F64 divisor = splat(floored ? *b : remainder);
    const F64 result = splat(remainder);
    *out = (result + select((result != 0) & ((result < 0) ^ (divisor < 0)), divisor, splat(-0.0)))[0];
  });
}

Value modulo(Pipeline& pipeline, const Division& kind, Value a, Value b) {
  if (isInteger(a.dtype)) return divideIntegers(pipeline, kind, a, b);
  return applyIn(pipeline, DType::Float64, moduloFloat, a, b, &kind);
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
  return isInteger(a.dtype) ? divideIntegers(pipeline, kFloorDivide, a, b) : floor(pipeline, divide(pipeline, a, b));
}

Value truncateDivide(Pipeline& pipeline, Value a, Value b) {
  if (isInteger(a.dtype)) return divideIntegers(pipeline, kTruncateDivide, a, b);
  return truncate(pipeline, divide(pipeline, a, b));
}

Value floorModulo(Pipeline& pipeline, Value a, Value b) { return modulo(pipeline, kFloorModulo, a, b); }
Value truncateModulo(Pipeline& pipeline, Value a, Value b) { return modulo(pipeline, kTruncateModulo, a, b); }

}  // namespace tensorcast
