#pragma once

#include "kernels/integer/codes.h"
#include "kernels/integer/panel_tiles.h"

namespace tensorcast {

/// The product of rows of bytes with panels of int8, by dot(weights, inputs, sums), which adds four products to each
/// lane. Two pairs of a panel, zipped, are what that takes, so the panels are those of every other product.
///
/// It multiplies whole tiles of rows, and reads up to two bytes past the end of each row.
template <class Dot>
TC_INLINE void multiplyByteTiles(const ByteProduct product, Dot dot) {
  using namespace simd;
  constexpr size_t kPairBytes = 2 * PanelLayout::kPanelColumns;
  const auto add = [&](U32(&sums)[kTileRows][2], const int8_t* firstRow, const std::byte* panel)
                       __attribute__((always_inline)) {
                         const int8_t* rows[kTileRows];
                         TC_UNROLL for (size_t i = 0; i < kTileRows; ++i) rows[i] = firstRow + i * product.rowStride;
                         const auto accumulate = [&](I16 upper, I16 lower) __attribute__((always_inline)) {
                           const I16 left = zip<0>(upper, lower);
                           const I16 right = zip<1>(upper, lower);
                           TC_UNROLL for (size_t i = 0; i < kTileRows; ++i) {
                             const v128_t inputs = wasm_v128_load32_splat(rows[i]);
                             sums[i][0] = dot(left, inputs, sums[i][0]);
                             sums[i][1] = dot(right, inputs, sums[i][1]);
                             advance(rows[i], 4);
                           }
                         };
                         for (const std::byte* const end = panel + product.pairs / 2 * 2 * kPairBytes; panel != end;) {
                           accumulate(wasm_v128_load(panel), wasm_v128_load(panel + kPairBytes));
                           advance(panel, 2 * kPairBytes);
                         }
                         if (product.pairs % 2 != 0) accumulate(wasm_v128_load(panel), I16{});
                       };
  forEachTile<kTileRows>(product, product.pairs * kPairBytes, 0, product.rowCount, add);
}

}  // namespace tensorcast
