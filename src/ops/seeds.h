#pragma once

#include "numeric/generators.h"
#include "tensorcast/tensor.h"

namespace tensorcast {

/// Refuses a tensor that cannot be a seed: a pair of integers, or one integer `s` that stands for [s, 0].
void checkSeed(const Tensor& seed);

RandomStream streamFromSeed(Algorithm algorithm, const Tensor& seed);

}  // namespace tensorcast
