#pragma once

#include "tensorcast/context.h"
#include "tensorcast/tensor.h"

namespace tensorcast {

/// Its tables and scratch, in complex128 and through a convolution, would fill the heap.
inline constexpr size_t kLongestTransform = size_t{1} << 24;

/// The discrete Fourier transform of `length` points along the last axis, into a result that is not empty. Each row of
/// `x` is cut, or padded with zeros, to what the transform reads. The dtypes say which it is: a real signal, on either
/// side, goes with the first length / 2 + 1 terms of its spectrum. The inverse divides by the length.
void fourierTransform(const Context& context, const Tensor& result, const Tensor& x, size_t length, bool inverse);

}  // namespace tensorcast
