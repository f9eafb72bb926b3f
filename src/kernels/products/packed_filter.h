#pragma once

#include "kernels/products/product_kernel.h"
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

/// A filter as [group][panel], in the order that a kernel's tiles read it.
class PackedFilter {
 public:
  PackedFilter(const ProductKernel& kernel, const FilterSizes& sizes, const FilterView& source);

  /// Writes the filter out again in TensorFlow's layout.
  void unpack(std::byte* out) const { kernel_->unpack(*this, out); }

  const ProductKernel& kernel() const { return *kernel_; }
  const FilterSizes& sizes() const { return sizes_; }
  size_t panelBytes() const { return panelBytes_; }
  /// The panel that starts at `column`.
  std::byte* panel(size_t group, size_t column) const;

  /// Alternates. A filter that is read backward every other time starts with what the cache still holds of it.
  bool turnAround() const { return backward_ = !backward_; }

 private:
  const ProductKernel* kernel_;
  FilterSizes sizes_;
  size_t panelBytes_, panelsInGroup_;
  Buffer panels_;
  mutable bool backward_ = true;
};

}  // namespace tensorcast
