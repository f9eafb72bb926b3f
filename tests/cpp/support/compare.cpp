#include "support/compare.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstring>

#include "tensorcast/error.h"

namespace tensorcast::test {
namespace {

bool matches(const Number& actual, const Number& expected, const FloatFormat& format, Tolerance tolerance) {
  // The parts of a complex number are judged against the larger of them.
  const double size = std::fmax(std::abs(expected.real), std::abs(expected.imaginary));
  const auto part = [&](double a, double b) {
    if (std::isnan(a) || std::isnan(b)) return std::isnan(a) && std::isnan(b);
    if (a == b) return tolerance.has_value() || std::signbit(a) == std::signbit(b);
    if (!tolerance || std::isinf(a) || std::isinf(b)) return false;
    const double lastPlace = std::ldexp(format.epsilon(), std::max(std::ilogb(size), format.minExponent()));
    return std::abs(a - b) <= *tolerance * lastPlace;
  };
  return part(actual.real, expected.real) && part(actual.imaginary, expected.imaginary);
}

std::string elementText(const Tensor& tensor, size_t index) {
  const Number number = read(tensor, index);
  if (number.whole < 0) return std::to_string(static_cast<int64_t>(number.whole));
  if (number.isWhole) return std::to_string(static_cast<uint64_t>(number.whole));
  char digits[64];
  std::snprintf(digits, sizeof digits, kComplex.has(tensor.dtype) ? "%.17g%+.17gi" : "%.17g", number.real,
                number.imaginary);
  return digits;
}

std::string typeText(const Tensor& tensor) { return text(tensor.dtype) + " " + text(tensor.shape); }

}  // namespace

std::string difference(const Tensor& actual, const Tensor& expected, Tolerance tolerance,
                       const std::vector<Tensor>& inputs) {
  if (actual.dtype != expected.dtype || actual.shape != expected.shape) {
    return "got " + typeText(actual) + ", expected " + typeText(expected);
  }
  const size_t width = widthOf(actual.dtype);
  const FloatFormat* format = info(actual.dtype).format;
  for (size_t i = 0, size = actual.size(); i < size; ++i) {
    if (std::memcmp(actual.data() + i * width, expected.data() + i * width, width) == 0) continue;
    if (format != nullptr && matches(read(actual, i), read(expected, i), *format, tolerance)) continue;
    std::string message = "element " + std::to_string(i) + " of " + typeText(actual) + " is " + elementText(actual, i) +
                          ", expected " + elementText(expected, i);
    for (const Tensor& input : inputs) message += "; input " + text(input.dtype) + " " + elementText(input, i);
    return message;
  }
  return {};
}

std::string text(DType dtype) { return info(dtype).name; }

std::string text(const Shape& shape) { return Message().append("{}", {shape}).text(); }

}  // namespace tensorcast::test
