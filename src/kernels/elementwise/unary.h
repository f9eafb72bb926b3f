#pragma once

#include "kernels/pipeline/pipeline.h"

/// Functions of one value. Each takes the dtypes that its op accepts.
namespace tensorcast {

Value negate(Pipeline& pipeline, Value x);
Value absolute(Pipeline& pipeline, Value x);
Value floor(Pipeline& pipeline, Value x);
Value ceil(Pipeline& pipeline, Value x);
Value roundHalfToEven(Pipeline& pipeline, Value x);
Value sqrt(Pipeline& pipeline, Value x);
Value exp(Pipeline& pipeline, Value x);
Value log(Pipeline& pipeline, Value x);
Value tanh(Pipeline& pipeline, Value x);
Value sigmoid(Pipeline& pipeline, Value x);

}  // namespace tensorcast
