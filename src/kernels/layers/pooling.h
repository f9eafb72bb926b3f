#pragma once

#include "kernels/layers/window.h"
#include "tensorcast/context.h"
#include "tensorcast/dtype.h"

namespace tensorcast {

/// Windows that are not dilated, over arrays that are not empty. Padding takes no part in a maximum or a mean.
struct Pooling {
  /// float32 or float64; for `maximum`, int64 too.
  DType dtype;
  Window window;
  size_t channels;

  void maximum(const Context& context, std::byte* out, const std::byte* in) const;
  void average(const Context& context, std::byte* out, const std::byte* in) const;

  /// Shares each window's gradient evenly among its inputs.
  void spreadEvenly(const Context& context, std::byte* out, const std::byte* gradient) const;
  /// Gives each window's gradient to the first of its largest inputs.
  void spreadToMaxima(const Context& context, std::byte* out, const std::byte* in, const std::byte* gradient) const;
  /// The transpose of that: takes from `values`, which is shaped as `in` is, at each window's maximum.
  void takeAtMaxima(const Context& context, std::byte* out, const std::byte* in, const std::byte* values) const;
};

/// Sums, for each float32 in rows of `length`, those in its row that are at most `radius` away.
void sumNeighbors(const Context& context, float* out, const float* in, size_t rows, size_t length, size_t radius);

}  // namespace tensorcast
