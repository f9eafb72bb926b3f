#pragma once

#include "numeric/generators.h"
#include "tensorcast/tensor.h"

namespace tensorcast {

Algorithm algorithmNumbered(int64_t number);

void checkKeyAndCounter(const Tensor& key, const Tensor& counter, Algorithm algorithm);
RandomStream streamFromKey(Algorithm algorithm, const Tensor& key, const Tensor& counter);

/// Refuses a tensor that cannot be a seed: a pair of integers, or one integer `s` that stands for [s, 0].
void checkSeed(const Tensor& seed);

RandomStream streamFromSeed(Algorithm algorithm, const Tensor& seed);

}  // namespace tensorcast
