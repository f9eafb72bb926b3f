#pragma once

#include <cstddef>

namespace tensorcast {

/// These four write whole vectors, until `count` elements are covered.
void errorFunction(float* out, const float* in, size_t count);
void errorFunction(double* out, const double* in, size_t count);
void complementaryErrorFunction(float* out, const float* in, size_t count);
void complementaryErrorFunction(double* out, const double* in, size_t count);

/// x / 2 * erfc(-x / sqrt(2)), in float32 throughout, and to a few units in the last place even in the tail. It writes
/// exactly `count` elements, and may do so in place.
void gelu(float* out, const float* in, size_t count);

}  // namespace tensorcast
