#include "kernels/elementwise/saturate.h"

#include <array>

#include "kernels/elementwise/arithmetic.h"
#include "kernels/elementwise/cast.h"

namespace tensorcast {
namespace {

struct Limits {
  Value low, high;
};

Limits integerLimits(Pipeline& pipeline, DType from, DType to) {
  int64_t low = integerMin(from);
  uint64_t high = integerMax(from);
  if (isInteger(to)) {
    low = std::max(low, integerMin(to));
    high = std::min(high, integerMax(to));
  } else if (const double largest = info(to).format->largest(); largest < 0x1p63) {
    low = std::max(low, -static_cast<int64_t>(largest));
    high = std::min(high, static_cast<uint64_t>(largest));
  }
  // Wasm is little-endian, so the leading bytes of these are the narrower integers.
  return {pipeline.constant(from, low), pipeline.constant(from, high)};
}

Limits floatLimits(Pipeline& pipeline, const FloatFormat& format, DType compute, DType to) {
  double high = 0;
  if (isInteger(to)) {
    const uint64_t top = integerMax(to);
    high = static_cast<double>(top & ~(top >> 53));
  } else {
    high = info(to).format->largest();
  }
  const uint64_t keptBits = UINT64_MAX << (52 - format.mantissaBits);
  high = std::min(format.largest(), std::bit_cast<double>(std::bit_cast<uint64_t>(high) & keptBits));
  const double low = isInteger(to) ? std::max(-format.largest(), static_cast<double>(integerMin(to))) : -high;
  const auto inEachPart = [&](double limit) {
    if (realType(compute) == DType::Float64) return pipeline.constant(compute, std::array{limit, limit});
    return pipeline.constant(compute, std::array{static_cast<float>(limit), static_cast<float>(limit)});
  };
  return {inEachPart(low), inEachPart(high)};
}

}  // namespace

Value saturateCast(Pipeline& pipeline, Value x, DType to) {
  if (!kComplex.has(to)) x = realPart(pipeline, x);
  const FloatFormat* format = info(x.dtype).format;
  x = cast(pipeline, x, kNibbles.has(x.dtype) ? DType::Int8 : computeType(plainType(x.dtype)));
  const auto [low, high] =
      format == nullptr ? integerLimits(pipeline, x.dtype, to) : floatLimits(pipeline, *format, x.dtype, to);
  return cast(pipeline, maximum(pipeline, minimum(pipeline, x, high), low), to);
}

}  // namespace tensorcast
