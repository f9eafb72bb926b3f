#pragma once

#include "kernels/integer/codes.h"
#include "kernels/integer/panel_tiles.h"

namespace tensorcast {

inline constexpr size_t kBytePairBytes = 2 * PanelLayout::kPanelColumns;

/// Adds the products of a tile of rows with one panel. Two pairs of it, zipped, are what `dot` takes.
template <class Dot>
TC_INLINE void addByteProducts(simd::U32 (&sums)[kTileRows][2], const int8_t* firstRow, size_t rowStride,
                               const std::byte* panel, size_t pairs, Dot dot) {
  using namespace simd;
  const int8_t* rows[kTileRows];
  TC_UNROLL for (size_t i = 0; i < kTileRows; ++i) rows[i] = firstRow + i * rowStride;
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
  for (const std::byte* const end = panel + pairs / 2 * 2 * kBytePairBytes; panel != end;) {
    accumulate(wasm_v128_load(panel), wasm_v128_load(panel + kBytePairBytes));
    advance(panel, 2 * kBytePairBytes);
  }
  if (pairs % 2 != 0) accumulate(wasm_v128_load(panel), I16{});
}

/// The product of rows of bytes with the panels of int8 that every other product reads, by dot(weights, inputs, sums),
/// which adds four products to each lane.
///
/// It multiplies whole tiles of rows, and reads up to two bytes past the end of each row.
template <class Dot>
TC_INLINE void multiplyByteTiles(const ByteProduct product, Dot dot) {
  const auto add = [&](auto& sums, const int8_t* rows, const std::byte* panel) __attribute__((always_inline)) {
    addByteProducts(sums, rows, product.rowStride, panel, product.pairs, dot);
  };
  forEachTile<kTileRows>(product, product.pairs * kBytePairBytes, 0, product.rowCount, add);
}

}  // namespace tensorcast
