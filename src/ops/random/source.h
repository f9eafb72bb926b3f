#pragma once

#include "kernels/random/random.h"
#include "tensorcast/ops.h"

namespace tensorcast {

/// How far TensorFlow moves a stateful generator on for each element that it draws.
inline constexpr uint64_t kBlocksReservedPerElement = 256;

/// Checks the inputs from `first` on: none for a stateful op, a seed, or a key, a counter and an algorithm.
void checkSource(const Call& call, size_t first);

/// The stream that those inputs name. A stateful op moves on by `blocks`.
RandomSource takeSource(const Call& call, size_t first, uint64_t blocks);

}  // namespace tensorcast
