#pragma once

#include "kernels/pipeline/pipeline.h"

/// Functions of the bits of integers of one dtype.
namespace tensorcast {

Value bitwiseAnd(Pipeline& pipeline, Value a, Value b);
Value bitwiseOr(Pipeline& pipeline, Value a, Value b);
Value bitwiseXor(Pipeline& pipeline, Value a, Value b);
Value invert(Pipeline& pipeline, Value x);

/// As in TensorFlow, the distance is clamped to between 0 and one less than the width.
Value leftShift(Pipeline& pipeline, Value x, Value distance);
Value rightShift(Pipeline& pipeline, Value x, Value distance);

}  // namespace tensorcast
