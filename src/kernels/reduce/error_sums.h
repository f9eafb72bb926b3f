#pragma once

#include "tensorcast/tensor.h"

namespace tensorcast {

/// Positions where either value is not finite count towards `nonFinite` alone.
struct ErrorSums {
  double nonFinite = 0;
  double maxAbsError = 0;
  double sumError = 0;
  double sumSquaredError = 0;
  double sumSquaredReference = 0;
};

/// Measures `other - reference` in float64, for two real tensors of one size.
ErrorSums measureError(const Tensor& reference, const Tensor& other);

}  // namespace tensorcast
