#pragma once

#include <utility>
#include <vector>

#include "tensorcast/tensor.h"

/// One element of any dtype, and the rules of `cast` in scalar code that shares nothing with the kernels.
namespace tensorcast::test {

using Integer = __int128;

struct Number {
  bool isWhole = false;
  /// Exact, for integers and bool.
  Integer whole = 0;
  /// For integers, the nearest double.
  double real = 0;
  double imaginary = 0;
};

Number whole(Integer value);
inline Number real(double value, double imaginary = 0) { return {.real = value, .imaginary = imaginary}; }

Number read(const Tensor& tensor, size_t index);
/// Stores `number` as `cast` would.
void write(const Tensor& tensor, size_t index, const Number& number);
/// What `number` becomes in `dtype`.
Number roundedTo(DType dtype, const Number& number);
Tensor castByRule(const Tensor& tensor, DType to);

/// The range of an integer dtype.
Integer lowest(DType dtype);
Integer highest(DType dtype);

inline constexpr DTypeSet kNarrowFloats = kHalves | kTinyFloats;
/// The finite values of a narrow float from zero up, indexed by their codes.
const std::vector<double>& magnitudesOf(DType dtype);
/// The largest finite value of a float dtype.
double largest(DType dtype);

/// The greatest value of `dtype` that is at most `size`, and the next. They are equal past the top of a float's range.
std::pair<double, double> neighboursOf(double size, DType dtype);
/// Moves `value` away from zero if `threshold` is below its fraction. Integers are left for `write` to saturate.
double roundedStochastically(double value, DType dtype, double threshold);

std::vector<DType> each(DTypeSet set);

}  // namespace tensorcast::test
