#pragma once

#include "kernels/pipeline/pipeline.h"

/// Functions of one value. Each takes the dtypes that its op accepts.
namespace tensorcast {

Value negate(Pipeline& pipeline, Value x);
Value absolute(Pipeline& pipeline, Value x);
Value floor(Pipeline& pipeline, Value x);
Value ceil(Pipeline& pipeline, Value x);
Value roundHalfToEven(Pipeline& pipeline, Value x);
Value truncate(Pipeline& pipeline, Value x);
Value sign(Pipeline& pipeline, Value x);
Value conjugate(Pipeline& pipeline, Value z);
Value reciprocal(Pipeline& pipeline, Value x);
Value reciprocalSqrt(Pipeline& pipeline, Value x);
Value sqrt(Pipeline& pipeline, Value x);

Value exp(Pipeline& pipeline, Value x);
Value log(Pipeline& pipeline, Value x);
Value tanh(Pipeline& pipeline, Value x);
Value sigmoid(Pipeline& pipeline, Value x);
Value expm1(Pipeline& pipeline, Value x);
Value log1p(Pipeline& pipeline, Value x);
Value sin(Pipeline& pipeline, Value x);
Value cos(Pipeline& pipeline, Value x);
Value tan(Pipeline& pipeline, Value x);
Value asin(Pipeline& pipeline, Value x);
Value acos(Pipeline& pipeline, Value x);
Value atan(Pipeline& pipeline, Value x);
Value sinh(Pipeline& pipeline, Value x);
Value cosh(Pipeline& pipeline, Value x);
Value asinh(Pipeline& pipeline, Value x);
Value acosh(Pipeline& pipeline, Value x);
Value atanh(Pipeline& pipeline, Value x);
Value erf(Pipeline& pipeline, Value x);
Value erfc(Pipeline& pipeline, Value x);

}  // namespace tensorcast
