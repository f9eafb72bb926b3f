#include "kernels/layers/packed_filter.h"

#include <cstring>

#include "kernels/layers/tiles.h"
#include "kernels/movement/copy.h"
#include "kernels/pipeline/loop.h"

namespace tensorcast {
namespace {

/// Copies whole panels' worth of some rows. A few rows at a time keep both the reads and the writes in sequence.
void packRows(std::byte* out, size_t panelBytes, const std::byte* in, size_t rowBytes, size_t rows, size_t panels) {
  constexpr size_t kRowsAtOnce = 8;
  for (size_t top = 0; top < rows; top += kRowsAtOnce) {
    const size_t bottom = std::min(rows, top + kRowsAtOnce);
    for (size_t panel = 0; panel < panels; ++panel) {
      for (size_t row = top; row < bottom; ++row) {
        std::byte* to = out + panel * panelBytes + row * kPanelBytes;
        const std::byte* from = in + row * rowBytes + panel * kPanelBytes;
        TC_UNROLL for (size_t i = 0; i < kPanelBytes; i += 16) wasm_v128_store(to + i, wasm_v128_load(from + i));
      }
    }
  }
}

}  // namespace

FilterView FilterView::dense(std::byte* data, const FilterSizes& sizes) {
  const auto tap = static_cast<ptrdiff_t>(sizes.depth * sizes.outputChannels());
  return {data, static_cast<ptrdiff_t>(sizes.width) * tap, tap, sizes.outputChannels(), 1, sizes.columns};
}

PackedFilter::PackedFilter(DType dtype, const FilterSizes& sizes, const FilterView& source)
    : dtype_(dtype), sizes_(sizes) {
  const size_t width = widthOf(dtype);
  const bool lone = dtype == DType::Float32 && sizes.outputChannels() == 1 && sizes.depth % simd::kLanes<float> == 0;
  panelColumns_ = lone ? 1 : kPanelBytes / width;
  panels_ = Buffer(int64_t{sizes.groups} * sizes.products() * roundUp(sizes.columns, panelColumns_) * width);
  const size_t panelBytes = sizes.products() * panelColumns_ * width;
  const size_t whole = sizes.columns / panelColumns_;
  const size_t quick = source.columnStride == 1 && !lone ? whole : 0;
  for (size_t group = 0; group < sizes.groups; ++group) {
    // What fills the last panel only reaches results that are dropped, but subnormal garbage would be slow.
    if (sizes.columns % panelColumns_ != 0) std::memset(panel(group, whole * panelColumns_), 0, panelBytes);
    for (size_t tap = 0; tap < sizes.height * sizes.width; ++tap) {
      const ptrdiff_t offset = static_cast<ptrdiff_t>(tap / sizes.width) * source.rowStride +
                               static_cast<ptrdiff_t>(tap % sizes.width) * source.tapStride;
      const std::byte* from = source.data + offset * static_cast<ptrdiff_t>(width) + group * source.groupStride * width;
      const size_t tapOffset = tap * sizes.depth * panelColumns_ * width;
      packRows(panel(group, 0) + tapOffset, panelBytes, from, source.depthStride * width, sizes.depth, quick);
      for (size_t column = quick * panelColumns_; column < sizes.columns; column += panelColumns_) {
        copyMatrix(panel(group, column) + tapOffset, from + column * source.columnStride * width, width,
                   {sizes.depth, std::min(panelColumns_, sizes.columns - column), source.depthStride,
                    source.columnStride, panelColumns_});
      }
    }
  }
}

void PackedFilter::unpack(std::byte* out) const {
  const size_t width = widthOf(dtype_);
  for (size_t group = 0; group < sizes_.groups; ++group) {
    for (size_t column = 0; column < sizes_.columns; column += panelColumns_) {
      copyMatrix(out + (group * sizes_.columns + column) * width, panel(group, column), width,
                 {sizes_.products(), std::min(panelColumns_, sizes_.columns - column), panelColumns_, 1,
                  sizes_.outputChannels()});
    }
  }
}

std::byte* PackedFilter::panel(size_t group, size_t column) const {
  const size_t columnsBefore = group * roundUp(sizes_.columns, panelColumns_) + column;
  return panels_.data() + columnsBefore * sizes_.products() * widthOf(dtype_);
}

}  // namespace tensorcast
