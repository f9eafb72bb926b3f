#pragma once

#include <cstddef>

/// These write whole vectors, until `count` elements are covered.
namespace tensorcast {

void errorFunction(float* out, const float* in, size_t count);
void errorFunction(double* out, const double* in, size_t count);
void complementaryErrorFunction(float* out, const float* in, size_t count);
void complementaryErrorFunction(double* out, const double* in, size_t count);

}  // namespace tensorcast
