// Elementwise ops of one input.

#include "kernels/elementwise/unary.h"

#include "kernels/elementwise/activations.h"
#include "kernels/elementwise/arithmetic.h"
#include "kernels/elementwise/bitwise.h"
#include "kernels/elementwise/comparison.h"
#include "ops/elementwise/complex_rules.h"
#include "ops/elementwise/unary_op.h"
#include "ops/families.h"

namespace tensorcast {
namespace {

Value square(Pipeline& pipeline, Value x) { return multiply(pipeline, x, x); }
Value logicalNot(Pipeline& pipeline, Value x) {
  return compare(pipeline, Comparison::Equal, x, pipeline.zero(x.dtype));
}

Value isNan(Pipeline& pipeline, Value x) {
  x = cast(pipeline, x, computeType(x.dtype));
  return compare(pipeline, Comparison::NotEqual, x, x);
}

template <Comparison kComparison>
Value compareSizeWithInfinity(Pipeline& pipeline, Value x) {
  const Value size = cast(pipeline, absolute(pipeline, x), computeType(x.dtype));
  return compare(pipeline, kComparison, size, number(pipeline, __builtin_inf(), size.dtype));
}

Value angle(Pipeline& pipeline, Value z) {
  const Value imaginary = imaginaryPart(pipeline, z);
  return atan2(pipeline, imaginary, realPart(pipeline, z));
}

constexpr OpDef kOps[] = {
    unary<negate>("negative", kSigned | kInexact),
    unary<absolute>("abs", kSigned | kInexact, kRealType),
    unary<square>("square", kArithmetic),
    unary<sqrt>("sqrt", kInexact),
    unary<floor>("floor", kFloats),
    unary<ceil>("ceil", kFloats),
    unary<roundHalfToEven>("round", kReals),
    unary<exp>("exp", kInexact),
    unary<log>("log", kInexact),
    unary<tanh>("tanh", kInexact),
    unary<sigmoid>("sigmoid", kInexact),
    unary<relu>("relu", kReals),
    unary<isNan>("isNan", kFloats, kBoolType),
    unary<compareSizeWithInfinity<Comparison::Less>>("isFinite", kFloats, kBoolType),
    unary<compareSizeWithInfinity<Comparison::Equal>>("isInf", kFloats, kBoolType),
    unary<logicalNot>("logicalNot", kBool, kBoolType),
    unary<realPart>("real", kArithmetic, kRealType),
    unary<imaginaryPart>("imag", kArithmetic | kBool, kRealType),
    unary<angle>("angle", kInexact, kRealType),
    unary<conjugate>("conj", kArithmetic),
    unary<sign>("sign", kSigned | kInexact),
    unary<reciprocal>("reciprocal", kInexact),
    unary<reciprocalSqrt>("rsqrt", kInexact),
    unary<invert>("invert", kIntegers),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
