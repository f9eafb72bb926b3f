#pragma once

#include "kernels/pipeline/pipeline.h"

/// The activations of neural networks. Narrow floats are rounded once, at the end.
namespace tensorcast {

Value relu(Pipeline& pipeline, Value x);
Value relu6(Pipeline& pipeline, Value x);
/// `x` where it is positive, and `slope * x` elsewhere.
Value leakyRelu(Pipeline& pipeline, Value x, Value slope);
Value elu(Pipeline& pipeline, Value x);
Value selu(Pipeline& pipeline, Value x);
Value softplus(Pipeline& pipeline, Value x);
Value softsign(Pipeline& pipeline, Value x);

}  // namespace tensorcast
