#pragma once

#include "tensorcast/tensor.h"

namespace tensorcast {

/// The sizes of a filter. Each group has its own `depth` input channels and `columns` output channels.
struct FilterSizes {
  size_t height, width, depth, columns, groups = 1;

  bool operator==(const FilterSizes&) const = default;
  size_t inputChannels() const { return groups * depth; }
  size_t outputChannels() const { return groups * columns; }
  /// The products in each sum.
  size_t products() const { return height * width * depth; }
};

/// A filter in memory, with strides in elements. A gradient reads its taps backward, and its channels transposed.
struct FilterView {
  std::byte* data;
  ptrdiff_t rowStride, tapStride;
  size_t depthStride, columnStride, groupStride;

  /// TensorFlow's layout, [height, width, depth, groups * columns].
  static FilterView dense(std::byte* data, const FilterSizes& sizes);
};

/// A filter of float32, float64 or int32 as [group][panel][tap][depth][column], in the order that tiles read it.
class PackedFilter {
 public:
  PackedFilter() = default;
  PackedFilter(DType dtype, const FilterSizes& sizes, const FilterView& source);

  /// Writes the filter out again in TensorFlow's layout.
  void unpack(std::byte* out) const;

  DType dtype() const { return dtype_; }
  const FilterSizes& sizes() const { return sizes_; }
  /// 1 for a lone column, whose vectors run along the depth.
  size_t panelColumns() const { return panelColumns_; }
  /// The panel that starts at `column`.
  std::byte* panel(size_t group, size_t column) const;

  /// Alternates. A filter that is read backward every other time starts with what the cache still holds of it.
  bool turnAround() const { return backward_ = !backward_; }

 private:
  DType dtype_ = DType::Invalid;
  FilterSizes sizes_{};
  size_t panelColumns_ = 0;
  Buffer panels_;
  mutable bool backward_ = true;
};

}  // namespace tensorcast
