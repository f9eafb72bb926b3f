#pragma once

#include <cstddef>
#include <cstdint>

namespace tensorcast {

enum class Circular : uint8_t { Sine, Cosine, Tangent };

/// For angles of any size. The float form writes whole vectors, until `count` elements are covered.
void circularFunction(Circular function, float* out, const float* in, size_t count);
void circularFunction(Circular function, double* out, const double* in, size_t count);

}  // namespace tensorcast
