#include "support/number.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>

namespace tensorcast::test {
namespace {

using enum DType;

constexpr uint32_t kNone = UINT32_MAX;

/// A format as its specification gives it, and not as float_format.h does.
struct Format {
  DType dtype;
  int mantissaBits, bias;
  uint32_t sign, largest, infinity, nan;
};

constexpr Format kFormats[] = {
    {Float16, 10, 15, 0x8000, 0x7bff, 0x7c00, 0x7e00}, {BFloat16, 7, 127, 0x8000, 0x7f7f, 0x7f80, 0x7fc0},
    {Float8E5M2, 2, 15, 0x80, 0x7b, 0x7c, 0x7e},       {Float8E4M3FN, 3, 7, 0x80, 0x7e, kNone, 0x7f},
    {Float8E4M3FNUZ, 3, 8, 0x80, 0x7f, kNone, 0x80},   {Float8E4M3B11FNUZ, 3, 11, 0x80, 0x7f, kNone, 0x80},
    {Float8E5M2FNUZ, 2, 16, 0x80, 0x7f, kNone, 0x80},  {Float4E2M1FN, 1, 1, 0x8, 0x7, kNone, kNone},
};

const Format& formatOf(DType dtype) { return *std::ranges::find(kFormats, dtype, &Format::dtype); }

double magnitudeOf(const Format& format, uint32_t code) {
  const auto exponent = static_cast<int>(code >> format.mantissaBits);
  const uint32_t unit = 1U << format.mantissaBits;
  const uint32_t significand = code % unit + (exponent == 0 ? 0 : unit);
  return std::ldexp(significand, std::max(exponent, 1) - format.bias - format.mantissaBits);
}

double decode(const Format& format, uint32_t code) {
  const uint32_t magnitude = code & ~format.sign;
  const double sign = code == magnitude ? 1 : -1;
  if (magnitude == format.infinity) return sign * INFINITY;
  if (code == format.nan || magnitude > format.largest) return NAN;
  return sign * magnitudeOf(format, magnitude);
}

uint32_t encode(const Format& format, double value) {
  if (std::isnan(value)) return format.nan == kNone ? 0 : format.nan;
  const std::vector<double>& magnitudes = magnitudesOf(format.dtype);
  const double size = std::abs(value);
  auto code = static_cast<uint32_t>(std::ranges::upper_bound(magnitudes, size) - magnitudes.begin() - 1);
  const double middle = (magnitudes[code] + magnitudeOf(format, code + 1)) / 2;
  if (size > middle || (size == middle && code % 2 == 1)) ++code;
  if (code > format.largest) {
    if (format.infinity == kNone && format.nan != kNone) return format.nan;
    code = std::min(format.infinity, format.nan == kNone ? format.largest : kNone);
  }
  const bool unsignedZero = code == 0 && format.nan == format.sign;
  return std::signbit(value) && !unsignedZero ? code | format.sign : code;
}

float toSingle(const Number& number) {
  if (!number.isWhole) return static_cast<float>(number.real);
  return number.whole < 0 ? static_cast<float>(static_cast<int64_t>(number.whole))
                          : static_cast<float>(static_cast<uint64_t>(number.whole));
}

Integer truncated(double value, DType dtype) {
  if (std::isnan(value)) return 0;
  return std::clamp(static_cast<Integer>(std::clamp(value, -0x1p100, 0x1p100)), lowest(dtype), highest(dtype));
}

uint64_t maskOf(DType dtype) { return UINT64_MAX >> (64 - info(dtype).bits); }

Number load(DType dtype, const std::byte* at) {
  if (realType(dtype) == Float32) {
    float parts[2] = {};
    std::memcpy(parts, at, widthOf(dtype));
    return real(parts[0], parts[1]);
  }
  if (realType(dtype) == Float64) {
    double parts[2] = {};
    std::memcpy(parts, at, widthOf(dtype));
    return real(parts[0], parts[1]);
  }
  uint64_t bits = 0;
  std::memcpy(&bits, at, widthOf(dtype));
  if (kNarrowFloats.has(dtype)) return real(decode(formatOf(dtype), static_cast<uint32_t>(bits)));
  const bool negative = info(dtype).kind == Kind::Int && bits > highest(dtype);
  return whole(negative ? Integer{bits} - maskOf(dtype) - 1 : Integer{bits});
}

void store(DType dtype, std::byte* at, const Number& number) {
  if (realType(dtype) == Float32) {
    const float parts[] = {toSingle(number), static_cast<float>(number.imaginary)};
    std::memcpy(at, parts, widthOf(dtype));
  } else if (realType(dtype) == Float64) {
    const double parts[] = {number.real, number.imaginary};
    std::memcpy(at, parts, widthOf(dtype));
  } else {
    uint64_t bits = number.real == 0 ? 0 : 1;
    if (kNarrowFloats.has(dtype)) bits = encode(formatOf(dtype), toSingle(number));
    if (isInteger(dtype)) bits = static_cast<uint64_t>(number.isWhole ? number.whole : truncated(number.real, dtype));
    bits &= maskOf(dtype);
    std::memcpy(at, &bits, widthOf(dtype));
  }
}

}  // namespace

Number whole(Integer value) { return {.isWhole = true, .whole = value, .real = static_cast<double>(value)}; }

Number read(const Tensor& tensor, size_t index) {
  return load(tensor.dtype, tensor.data() + index * widthOf(tensor.dtype));
}

void write(const Tensor& tensor, size_t index, const Number& number) {
  store(tensor.dtype, tensor.data() + index * widthOf(tensor.dtype), number);
}

Number roundedTo(DType dtype, const Number& number) {
  std::byte element[16];
  store(dtype, element, number);
  return load(dtype, element);
}

Tensor castByRule(const Tensor& tensor, DType to) {
  Tensor result = Tensor::allocate(to, tensor.shape);
  for (size_t i = 0, size = tensor.size(); i < size; ++i) write(result, i, read(tensor, i));
  return result;
}

Integer lowest(DType dtype) { return info(dtype).kind == Kind::Int ? -highest(dtype) - 1 : 0; }

Integer highest(DType dtype) { return maskOf(dtype) >> (info(dtype).kind == Kind::Int ? 1 : 0); }

const std::vector<double>& magnitudesOf(DType dtype) {
  static std::vector<double> tables[kDTypeCount];
  std::vector<double>& table = tables[static_cast<size_t>(dtype)];
  const Format& format = formatOf(dtype);
  while (table.size() <= format.largest) table.push_back(magnitudeOf(format, table.size()));
  return table;
}

double largest(DType dtype) {
  if (kNarrowFloats.has(dtype)) return magnitudesOf(dtype).back();
  return realType(dtype) == Float32 ? FLT_MAX : DBL_MAX;
}

std::pair<double, double> neighboursOf(double size, DType dtype) {
  if (isInteger(dtype)) return {std::floor(size), std::floor(size) + 1};
  if (size >= largest(dtype)) return {largest(dtype), largest(dtype)};
  if (dtype == Float64) return {size, std::nextafter(size, HUGE_VAL)};
  if (dtype == Float32) {
    const auto nearest = static_cast<float>(size);
    const float low = nearest > size ? std::nextafter(nearest, 0.0F) : nearest;
    return {low, std::nextafter(low, INFINITY)};
  }
  const auto above = std::ranges::upper_bound(magnitudesOf(dtype), size);
  return {above[-1], above[0]};
}

double roundedStochastically(double value, DType dtype, double threshold) {
  const bool holdsInfinity = !kNarrowFloats.has(dtype) || formatOf(dtype).infinity != kNone;
  if (std::isnan(value) || (std::isinf(value) && holdsInfinity)) return value;
  const auto [low, high] = neighboursOf(std::abs(value), dtype);
  return std::copysign(high > low && threshold < (std::abs(value) - low) / (high - low) ? high : low, value);
}

std::vector<DType> each(DTypeSet set) {
  std::vector<DType> members;
  for (int number = 0; number < kDTypeCount; ++number) {
    if (set.has(static_cast<DType>(number))) members.push_back(static_cast<DType>(number));
  }
  return members;
}

}  // namespace tensorcast::test
