#pragma once

#include "kernels/pipeline/pipeline.h"

/// Binary arithmetic on two values of one dtype. Integers wrap; narrow floats are computed in float32 and rounded.
namespace tensorcast {

Value add(Pipeline& pipeline, Value a, Value b);
Value subtract(Pipeline& pipeline, Value a, Value b);
Value multiply(Pipeline& pipeline, Value a, Value b);
Value maximum(Pipeline& pipeline, Value a, Value b);
Value minimum(Pipeline& pipeline, Value a, Value b);

/// The dtype of a true division.
DType quotientType(DType operands);
Value divide(Pipeline& pipeline, Value a, Value b);
/// These four refuse an integer zero divisor when the pipeline runs.
Value floorDivide(Pipeline& pipeline, Value a, Value b);
Value floorModulo(Pipeline& pipeline, Value a, Value b);
Value truncateDivide(Pipeline& pipeline, Value a, Value b);
Value truncateModulo(Pipeline& pipeline, Value a, Value b);

/// Refuses a negative integer exponent when the pipeline runs.
Value power(Pipeline& pipeline, Value base, Value exponent);
Value atan2(Pipeline& pipeline, Value y, Value x);

/// Casts both operands to `compute`, runs `loop`, and casts the result back.
Value applyIn(Pipeline& pipeline, DType compute, Loop loop, Value a, Value b, const void* context = nullptr);

}  // namespace tensorcast
