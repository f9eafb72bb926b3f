#include "kernels/products/packed_filter.h"

namespace tensorcast {

FilterView FilterView::dense(std::byte* data, const FilterSizes& sizes) {
  const auto tap = static_cast<ptrdiff_t>(sizes.depth * sizes.outputChannels());
  return {data, static_cast<ptrdiff_t>(sizes.width) * tap, tap, sizes.outputChannels(), 1, sizes.columns};
}

PackedFilter::PackedFilter(const ProductKernel& kernel, const FilterSizes& sizes, const FilterView& source)
    : kernel_(&kernel),
      sizes_(sizes),
      panelBytes_(kernel.panelBytes(sizes)),
      panelsInGroup_((sizes.columns + kernel.panelColumns - 1) / kernel.panelColumns),
      panels_(int64_t{sizes.groups} * panelsInGroup_ * panelBytes_) {
  kernel.pack(*this, source);
}

std::byte* PackedFilter::panel(size_t group, size_t column) const {
  return panels_.data() + (group * panelsInGroup_ + column / kernel_->panelColumns) * panelBytes_;
}

}  // namespace tensorcast
