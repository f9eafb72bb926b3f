#pragma once

#include "kernels/pipeline/pipeline.h"

namespace tensorcast {

enum class Comparison : uint8_t { Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual };

/// Compares two values of one dtype, giving bool.
Value compare(Pipeline& pipeline, Comparison comparison, Value a, Value b);

/// `a` where the bool `condition` holds, and `b` elsewhere.
Value choose(Pipeline& pipeline, Value condition, Value a, Value b);

}  // namespace tensorcast
