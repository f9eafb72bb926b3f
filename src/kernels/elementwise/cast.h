#pragma once

#include "kernels/pipeline/pipeline.h"

namespace tensorcast {

/// Converts between any two numeric dtypes, by a short chain of loops.
Value cast(Pipeline& pipeline, Value x, DType to);

/// The real and imaginary parts of a complex value. Of a real one, they are itself and zero.
Value realPart(Pipeline& pipeline, Value z);
Value imaginaryPart(Pipeline& pipeline, Value z);

/// A complex value from its parts, which are float32 or float64.
Value complexFrom(Pipeline& pipeline, Value real, Value imaginary);

/// A constant of any numeric dtype, in one step.
Value number(Pipeline& pipeline, double value, DType dtype);

/// Casts an array.
void convert(void* out, DType to, const void* in, DType from, size_t count);

/// The tensor itself if it has dtype `to`, or else a cast copy.
Tensor converted(const Tensor& tensor, DType to);

/// Room to compute `result` in `dtype`: the result itself if it has that dtype. Finish with `storeAs`.
Tensor workspaceFor(const Tensor& result, DType dtype);
/// Casts a workspace into its result, unless they are the same.
void storeAs(const Tensor& result, const Tensor& workspace);

}  // namespace tensorcast
