// Elementwise ops of one input.

#include "kernels/elementwise/unary.h"

#include "kernels/elementwise/arithmetic.h"
#include "kernels/elementwise/comparison.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

constexpr TypeRule kRealType{
    [](DType operands, DType) { return realType(operands); },
    [](Message& reason, DType operands, DType target) {
      if (!kComplex.has(operands)) return kSameType.reason(reason, operands, target);
      reason.append("gives a real number, and each part of a {} is a {}.", {operands, realType(operands)});
    },
};

template <Value (*kFunction)(Pipeline&, Value)>
constexpr OpDef unary(const char* name, DTypeSet accepts, const TypeRule& type = kSameType) {
  return {.name = name,
          .operands = 1,
          .accepts = accepts,
          .type = &type,
          .shape = firstInputShape,
          .lower = [](Pipeline& pipeline, const Value* in, DType) { return kFunction(pipeline, in[0]); }};
}

Value square(Pipeline& pipeline, Value x) { return multiply(pipeline, x, x); }
Value relu(Pipeline& pipeline, Value x) { return maximum(pipeline, pipeline.zero(x.dtype), x); }
Value logicalNot(Pipeline& pipeline, Value x) {
  return compare(pipeline, Comparison::Equal, x, pipeline.zero(x.dtype));
}

Value isNan(Pipeline& pipeline, Value x) {
  x = cast(pipeline, x, computeType(x.dtype));
  return compare(pipeline, Comparison::NotEqual, x, x);
}

Value isFinite(Pipeline& pipeline, Value x) {
  const Value size = cast(pipeline, absolute(pipeline, x), computeType(x.dtype));
  const Value infinity = size.dtype == DType::Float32 ? pipeline.constant(size.dtype, __builtin_inff())
                                                      : pipeline.constant(size.dtype, __builtin_inf());
  return compare(pipeline, Comparison::Less, size, infinity);
}

constexpr DTypeSet kInexact = kFloats | kComplex;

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
    unary<isFinite>("isFinite", kFloats, kBoolType),
    unary<logicalNot>("logicalNot", kBool, kBoolType),
    unary<realPart>("real", kArithmetic, kRealType),
    unary<imaginaryPart>("imag", kArithmetic | kBool, kRealType),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
