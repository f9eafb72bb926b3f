#pragma once

#include <span>

#include "kernels/integer/patch_rows.h"
#include "kernels/narrow/narrow_weights.h"
#include "kernels/products/product_kernel.h"

namespace tensorcast {

/// One thread's product of a few rows of floats with narrow weights. What a row gets depends on no other.
class Band {
 public:
  struct Layer {
    const NarrowWeights& weights;
    /// For widened panels of float32.
    const ProductKernel& kernel;
    Epilogue epilogue;
    /// For each column, padded to whole panels: the noise that narrowing puts in its result, for a step of 1.
    const float* noise;
    /// Whether it has so few rows in all that widened panels would not be worth storing.
    bool hasFewRows;
  };

  /// Where the results of some rows go.
  struct Target {
    float* out;
    const float* addend;
    size_t stride;

    Target at(size_t row, size_t column) const {
      const size_t offset = row * stride + column;
      return {out + offset, addend == nullptr ? nullptr : addend + offset, stride};
    }
  };

  /// `codes` has room for the rows, each of the layout's even depth.
  Band(const Layer& layer, const float* rows, size_t rowStride, size_t count, int16_t* codes);

  /// `target` is at the strip's first column.
  void run(const PanelLayout::Strip& strip, const Target& target);

  /// What the products of some rows are: (sums * scales + totals) * steps. Either term may be null.
  struct Products {
    const int32_t* sums;
    const float *scales, *totals, *steps;
  };

 private:
  static constexpr size_t kRows = PatchRows::kMostRows;

  Products multiplyIntegers(const PanelLayout::Strip& strip);
  void removeZeroPoints(const PanelLayout::Strip& strip, size_t top);
  /// Leaves the totals of the rows that are `picked`, in their order.
  void multiplyFloats(const PanelLayout::Strip& strip, std::span<const size_t> picked);
  /// Whether one row's results are far enough above their noise, of which a result that is clamped anyway has none.
  bool isCleanOnceClamped(const PanelLayout::Strip& strip, const Products& products, const Target& target) const;

  const Layer& layer_;
  const PanelLayout& layout_;
  const float* rows_;
  size_t rowStride_, count_;
  /// Null if the rows are not narrowed.
  int16_t* codes_;
  float steps_[kRows];
  alignas(16) int32_t sums_[kRows * PanelLayout::kStripColumns];
  alignas(16) float totals_[kRows * PanelLayout::kStripColumns];
};

}  // namespace tensorcast
