#pragma once

#include "kernels/elementwise/cast.h"
#include "numeric/complex.h"

/// Picks the loop of a function of one float or complex value by its dtype.
namespace tensorcast {

template <auto kFunction>
void complexLoop(const Tile& tile) {
  using complex::Complex;
  using Out = decltype(kFunction(Complex{}));
  forEachStep<1, Out, Complex>(tile, [](Out* out, const Complex* z, const Complex*) { *out = kFunction(*z); });
}

/// Complex numbers are computed as complex128. Without `onFloat`, every real dtype is computed as float64.
[[gnu::noinline]] inline Value byPrecision(Pipeline& pipeline, Value x, Loop onFloat, Loop onDouble, Loop onComplex) {
  const bool wide = x.dtype == DType::Float64 || onFloat == nullptr;
  DType compute = wide ? DType::Float64 : DType::Float32;
  Loop loop = wide ? onDouble : onFloat;
  if (kComplex.has(x.dtype)) {
    compute = DType::Complex128;
    loop = onComplex;
  }
  return cast(pipeline, pipeline.apply(loop, compute, {cast(pipeline, x, compute)}), x.dtype);
}

}  // namespace tensorcast
