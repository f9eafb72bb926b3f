#pragma once

#include "numeric/simd.h"

/// Functions of two doubles at a time, with the special cases of C's. They serve float64, complex numbers, and the
/// rarer functions of float32, which then round correctly but for near ties. The C library's exp, log and pow, and all
/// that is built on them, would add kilobytes of tables to the module.
namespace tensorcast::transcendental {

using simd::F64;

F64 exp(F64 x);
/// e^(high + low), where `low` is too small to change `high`.
F64 expOfSum(F64 high, F64 low);
F64 expm1(F64 x);
F64 log(F64 x);
F64 log1p(F64 x);
/// x^y for a finite x above zero. Of any other x that is not negative, it is exp(y log x).
F64 positivePower(F64 x, F64 y);

F64 sinh(F64 x);
F64 cosh(F64 x);
F64 asinh(F64 x);
F64 acosh(F64 x);
F64 atanh(F64 x);

F64 atan2(F64 y, F64 x);
F64 atan(F64 x);
F64 asin(F64 x);
F64 acos(F64 x);

/// One of the functions above, on one number.
template <F64 (*kFunction)(F64)>
TC_INLINE double ofOne(double x) {
  return kFunction(simd::splat(x))[0];
}

/// A number that is the exact sum of two doubles.
struct Extended {
  F64 high, low;
};

/// Dekker's product, which is exact unless it overflows or underflows.
Extended exactProduct(F64 a, F64 b);

}  // namespace tensorcast::transcendental
