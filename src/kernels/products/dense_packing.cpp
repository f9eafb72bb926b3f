#include "kernels/products/dense_packing.h"

#include <cstring>

#include "kernels/movement/copy.h"
#include "kernels/products/dense_kernels.h"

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

void packDense(const PackedFilter& filter, const FilterView& source) {
  const FilterSizes& sizes = filter.sizes();
  const size_t width = widthOf(filter.kernel().input);
  const size_t panel = filter.kernel().panelColumns;
  const size_t whole = sizes.columns / panel;
  const size_t quick = source.columnStride == 1 && panel * width == kPanelBytes ? whole : 0;
  for (size_t group = 0; group < sizes.groups; ++group) {
    // What fills the last panel only reaches results that are dropped, but subnormal garbage would be slow.
    if (sizes.columns % panel != 0) std::memset(filter.panel(group, whole * panel), 0, filter.panelBytes());
    for (size_t tap = 0; tap < sizes.height * sizes.width; ++tap) {
      const ptrdiff_t offset = static_cast<ptrdiff_t>(tap / sizes.width) * source.rowStride +
                               static_cast<ptrdiff_t>(tap % sizes.width) * source.tapStride;
      const std::byte* from = source.data + offset * static_cast<ptrdiff_t>(width) + group * source.groupStride * width;
      const size_t tapOffset = tap * sizes.depth * panel * width;
      packRows(filter.panel(group, 0) + tapOffset, filter.panelBytes(), from, source.depthStride * width, sizes.depth,
               quick);
      for (size_t column = quick * panel; column < sizes.columns; column += panel) {
        copyMatrix(
            filter.panel(group, column) + tapOffset, from + column * source.columnStride * width, width,
            {sizes.depth, std::min(panel, sizes.columns - column), source.depthStride, source.columnStride, panel});
      }
    }
  }
}

void unpackDense(const PackedFilter& filter, std::byte* out) {
  const FilterSizes& sizes = filter.sizes();
  const size_t width = widthOf(filter.kernel().input);
  const size_t panel = filter.kernel().panelColumns;
  for (size_t group = 0; group < sizes.groups; ++group) {
    for (size_t column = 0; column < sizes.columns; column += panel) {
      copyMatrix(out + (group * sizes.columns + column) * width, filter.panel(group, column), width,
                 {sizes.products(), std::min(panel, sizes.columns - column), panel, 1, sizes.outputChannels()});
    }
  }
}

}  // namespace tensorcast
