#pragma once

#include <span>

#include "kernels/pipeline/pipeline.h"

namespace tensorcast {

enum class Combination : uint8_t { Sum, Product, Maximum, Minimum, Replace };

/// Combines short runs of elements with the loop of the elementwise op, for scatters, segments and products.
class RowCombiner {
 public:
  /// `dtype` is one that arithmetic is done in, unless elements are only replaced.
  RowCombiner(Combination combination, DType dtype);

  /// `out` may be `a`.
  void operator()(std::byte* out, std::byte* a, std::byte* b, size_t count) const;

  /// Combines each row of `rows` into the row of `out` at its position, unless that is negative.
  void scatter(const Tensor& out, const Tensor& rows, std::span<const int64_t> positions) const;

 private:
  Combination combination_;
  size_t width_;
  SingleLoop loop_{};
};

}  // namespace tensorcast
