// Elementwise ops of two or three inputs, which broadcast against each other.

#include "kernels/elementwise/activations.h"
#include "kernels/elementwise/arithmetic.h"
#include "kernels/elementwise/bitwise.h"
#include "kernels/elementwise/comparison.h"
#include "kernels/elementwise/unary.h"
#include "ops/elementwise/complex_rules.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

void explainQuotient(Message& reason, DType operands, DType /*target*/) {
  const DType result = quotientType(operands);
  if (result == operands) {
    reason.append("keeps a float or complex dtype, so {} stays {}.", {operands, operands});
    return;
  }
  reason.append("is true division, so integers are cast to a float first. ");
  if (result == DType::Float32) {
    reason.append("float32 holds every {} exactly, so the result is float32.", {operands});
  } else {
    reason.append(
        "float32 is exact only up to 2^24, too little for {}, so the result is float64. For float32, cast the "
        "operands first: divide(cast(x, 'float32'), cast(y, 'float32')).",
        {operands});
  }
  reason.append(" floorDiv keeps {}.", {operands});
}

constexpr TypeRule kQuotientType{[](DType operands, DType) { return quotientType(operands); }, explainQuotient};

using Lowering = decltype(OpDef::lower);

constexpr OpDef elementwise(const char* name, uint8_t operands, DTypeSet accepts, const TypeRule& type, Lowering lower,
                            uint8_t conditions = 0) {
  return {.name = name,
          .operands = operands,
          .conditions = conditions,
          .accepts = accepts,
          .type = &type,
          .shape = broadcastInputShapes,
          .lower = lower};
}

constexpr OpDef withStrings(OpDef op, Elements elements) {
  op.accepts = op.accepts | DTypeSet{DType::String};
  op.elements = elements;
  return op;
}

template <Value (*kFunction)(Pipeline&, Value, Value)>
constexpr OpDef binary(const char* name, DTypeSet accepts, const TypeRule& type = kSameType) {
  return elementwise(name, 2, accepts, type,
                     [](Pipeline& pipeline, const Value* in, DType) { return kFunction(pipeline, in[0], in[1]); });
}

template <Comparison kComparison>
constexpr OpDef comparison(const char* name, DTypeSet accepts) {
  return elementwise(name, 2, accepts, kBoolType, [](Pipeline& pipeline, const Value* in, DType) {
    return compare(pipeline, kComparison, in[0], in[1]);
  });
}

/// `value`, but zero wherever `guard` is.
Value zeroWith(Pipeline& pipeline, Value guard, Value value) {
  const Value isZero = compare(pipeline, Comparison::Equal, guard, pipeline.zero(guard.dtype));
  return choose(pipeline, isZero, pipeline.zero(value.dtype), value);
}

Value divideNoNan(Pipeline& pipeline, Value a, Value b) { return zeroWith(pipeline, b, divide(pipeline, a, b)); }
Value multiplyNoNan(Pipeline& pipeline, Value a, Value b) { return zeroWith(pipeline, b, multiply(pipeline, a, b)); }
Value xdivy(Pipeline& pipeline, Value x, Value y) { return zeroWith(pipeline, x, divide(pipeline, x, y)); }

template <Value (*kLogarithm)(Pipeline&, Value)>
Value timesLogarithm(Pipeline& pipeline, Value x, Value y) {
  const Value factor = cast(pipeline, x, computeType(x.dtype));
  const Value product = multiply(pipeline, factor, kLogarithm(pipeline, cast(pipeline, y, factor.dtype)));
  return cast(pipeline, zeroWith(pipeline, factor, product), x.dtype);
}

Value squaredDifference(Pipeline& pipeline, Value a, Value b) {
  const Value difference = subtract(pipeline, a, b);
  return multiply(pipeline, conjugate(pipeline, difference), difference);
}

Value clipByValue(Pipeline& pipeline, const Value* in, DType /*result*/) {
  return maximum(pipeline, minimum(pipeline, in[0], in[2]), in[1]);
}

Value where(Pipeline& pipeline, const Value* in, DType /*result*/) { return choose(pipeline, in[0], in[1], in[2]); }

constexpr OpDef kOps[] = {
    binary<divide>("divide", kArithmetic, kQuotientType),
    binary<add>("add", kArithmetic),
    binary<subtract>("subtract", kArithmetic),
    binary<multiply>("multiply", kArithmetic),
    binary<floorDivide>("floorDiv", kReals),
    binary<floorModulo>("floorMod", kReals),
    binary<divideNoNan>("divideNoNan", kArithmetic, kQuotientType),
    binary<truncateDivide>("truncateDiv", kReals),
    binary<truncateModulo>("truncateMod", kReals),
    binary<power>("pow", kArithmetic),
    binary<atan2>("atan2", kFloats),
    binary<squaredDifference>("squaredDifference", kArithmetic),
    binary<multiplyNoNan>("multiplyNoNan", kFloats | kComplex),
    binary<xdivy>("xdivy", kFloats | kComplex),
    binary<timesLogarithm<log>>("xlogy", kFloats | kComplex),
    binary<timesLogarithm<log1p>>("xlog1py", kFloats | kComplex),
    binary<leakyRelu>("leakyRelu", kFloats),
    binary<complexFrom>("complex", kComplexParts, kComplexType),
    binary<bitwiseAnd>("bitwiseAnd", kIntegers),
    binary<bitwiseOr>("bitwiseOr", kIntegers),
    binary<bitwiseXor>("bitwiseXor", kIntegers),
    binary<leftShift>("leftShift", kIntegers),
    binary<rightShift>("rightShift", kIntegers),
    binary<maximum>("maximum", kReals),
    binary<minimum>("minimum", kReals),
    binary<minimum>("logicalAnd", kBool, kBoolType),
    binary<maximum>("logicalOr", kBool, kBoolType),
    binary<bitwiseXor>("logicalXor", kBool, kBoolType),
    withStrings(comparison<Comparison::Equal>("equal", kArithmetic | kBool), Elements::Compared),
    withStrings(comparison<Comparison::NotEqual>("notEqual", kArithmetic | kBool), Elements::Compared),
    comparison<Comparison::Less>("less", kReals),
    comparison<Comparison::LessEqual>("lessEqual", kReals),
    comparison<Comparison::Greater>("greater", kReals),
    comparison<Comparison::GreaterEqual>("greaterEqual", kReals),
    elementwise("clipByValue", 3, kArithmetic, kSameType, clipByValue),
    withStrings(elementwise("where", 3, kNumeric, kSameType, where, 1), Elements::Moved),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
