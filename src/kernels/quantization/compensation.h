#pragma once

#include "tensorcast/context.h"
#include "tensorcast/dtype.h"

/// Rounds a layer's weights one input at a time, and has the weights that are not rounded yet make up for the error
/// (GPTQ, Frantar and others, 2022). With the inputs' Gram matrix factored as R'R, the layer's error is |R (W - Q)|.
/// R is upper triangular, so from the last row to the first, each row of Q can make one row of that product least.
namespace tensorcast {

/// Replaces the upper triangle of a positive definite matrix with its Cholesky factor R, each row over its diagonal.
/// Says whether it has one.
bool factorFeedback(const Context& context, float* gram, size_t size);

/// The values that a weight may take: (code - zero point) * scale, for each code of `dtype`.
struct Grid {
  DType dtype;
  /// One for each weight.
  const float *scales, *zeroPoints;
};

/// Writes the values of the grid that stand for `weights`, a matrix of [inputs, outputs].
void roundWithFeedback(const Context& context, float* out, const float* weights, const float* feedback,
                       const Grid& grid, size_t inputs, size_t outputs);

}  // namespace tensorcast
