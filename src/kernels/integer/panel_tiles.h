#pragma once

#include "kernels/integer/products.h"
#include "numeric/simd.h"

namespace tensorcast {

/// Calls add(sums, rows, panel) for each tile of the rows [first, last) and each panel, and keeps the sums. The panels
/// are read in order, which prefetching needs.
template <size_t kRows, class Element, class Add>
TC_INLINE void forEachTile(const ProductOf<Element>& product, size_t panelBytes, size_t first, size_t last, Add add) {
  using namespace simd;
  constexpr size_t kSumStride = PanelLayout::kStripColumns;
  const std::byte* const end = product.panels + product.panelCount * panelBytes;
  for (size_t row = first; row < last; row += kRows) {
    const Element* const rows = product.rows + row * product.rowStride;
    const std::byte* panel = product.panels;
    int32_t* out = product.sums + row * kSumStride;
    const int32_t* start = product.start;
    do {
      U32 sums[kRows][2];
      const auto each = [&](auto visit) __attribute__((always_inline)) {
        TC_UNROLL for (size_t i = 0; i < 2 * kRows; ++i)
            visit(sums[i / 2][i % 2], i / 2 * kSumStride, i % 2 * kLanes<int32_t>);
      };
      if (product.continues) {
        each([&](U32& sum, size_t i, size_t j) { sum = load(out + i + j); });
      } else {
        each([&](U32& sum, size_t, size_t j) { sum = load(start + j); });
      }
      add(sums, rows, panel);
      each([&](U32& sum, size_t i, size_t j) { store(out + i + j, sum); });
      advance(panel, panelBytes);
      advance(out, PanelLayout::kPanelColumns);
      advance(start, PanelLayout::kPanelColumns);
    } while (panel < end);
  }
}

}  // namespace tensorcast
