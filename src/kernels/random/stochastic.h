#pragma once

#include "kernels/random/random.h"

namespace tensorcast {

/// Moves each float32 or float64 to one of its two neighbours in the dtype `to`, and keeps its own dtype. A cast to
/// `to` is then exact, but for saturating integers.
Value roundStochastically(Pipeline& pipeline, Value x, DType to, const RandomSource& source);

/// Casts any float to any integer or float dtype.
Value stochasticCast(Pipeline& pipeline, Value x, DType to, const RandomSource& source);

}  // namespace tensorcast
