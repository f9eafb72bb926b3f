#include "kernels/elementwise/activations.h"

#include "kernels/elementwise/arithmetic.h"
#include "kernels/elementwise/cast.h"
#include "kernels/elementwise/unary.h"

namespace tensorcast {
namespace {

struct Leak {
  template <class V>
  TC_INLINE V operator()(V x, V slope) const {
    return simd::select(x > 0, x, x * slope);
  }
};

Value widened(Pipeline& pipeline, Value x) { return cast(pipeline, x, computeType(x.dtype)); }

}  // namespace

Value relu(Pipeline& pipeline, Value x) { return maximum(pipeline, pipeline.zero(x.dtype), x); }

Value relu6(Pipeline& pipeline, Value x) {
  const Value positive = relu(pipeline, widened(pipeline, x));
  return cast(pipeline, minimum(pipeline, positive, number(pipeline, 6, positive.dtype)), x.dtype);
}

Value leakyRelu(Pipeline& pipeline, Value x, Value slope) {
  const Loop loop = x.dtype == DType::Float64 ? binaryLoop<double, Leak> : binaryLoop<float, Leak>;
  return applyIn(pipeline, computeType(x.dtype), loop, x, slope);
}

Value elu(Pipeline& pipeline, Value x) {
  // e^x - 1 is never less than x.
  const Value wide = widened(pipeline, x);
  const Value curve = expm1(pipeline, minimum(pipeline, wide, pipeline.zero(wide.dtype)));
  return cast(pipeline, maximum(pipeline, wide, curve), x.dtype);
}

Value selu(Pipeline& pipeline, Value x) {
  // From Klambauer and others, "Self-Normalizing Neural Networks" (2017).
  constexpr double kAlpha = 1.6732632423543772;
  constexpr double kScale = 1.0507009873554805;
  // In float32, the errors of the curve and the two products would add up to more than 2 units in the last place.
  const DType precise = x.dtype == DType::Float32 ? DType::Float64 : computeType(x.dtype);
  const Value unit = elu(pipeline, cast(pipeline, x, precise));
  const Value bent = leakyRelu(pipeline, unit, number(pipeline, kAlpha, precise));
  return cast(pipeline, multiply(pipeline, bent, number(pipeline, kScale, precise)), x.dtype);
}

Value softplus(Pipeline& pipeline, Value x) {
  const Value wide = widened(pipeline, x);
  const Value rounding = log1p(pipeline, exp(pipeline, negate(pipeline, absolute(pipeline, wide))));
  return cast(pipeline, add(pipeline, relu(pipeline, wide), rounding), x.dtype);
}

Value softsign(Pipeline& pipeline, Value x) {
  const Value wide = widened(pipeline, x);
  const Value size = absolute(pipeline, wide);
  return cast(pipeline, divide(pipeline, wide, add(pipeline, size, number(pipeline, 1, wide.dtype))), x.dtype);
}

}  // namespace tensorcast
