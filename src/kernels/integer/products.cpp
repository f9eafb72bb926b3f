#include "kernels/integer/products.h"

#include "kernels/integer/code_pair.h"
#include "kernels/integer/panel_tiles.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr size_t kPanelColumns = PanelLayout::kPanelColumns;

constexpr size_t bitsIn(PanelCodes codes) {
  if (codes == PanelCodes::Int4) return 4;
  return codes == PanelCodes::Int8 ? 8 : 16;
}

template <PanelCodes kCodes>
constexpr size_t kPairBytes = 2 * kPanelColumns * bitsIn(kCodes) / 8;

template <PanelCodes kCodes>
TC_INLINE CodePair loadWeights(const std::byte* from) {
  const CodePair whole = loadPair(from, bitsIn(kCodes));
  if constexpr (kCodes == PanelCodes::HighBytes) return {whole.left >> 8, whole.right >> 8};
  if constexpr (kCodes == PanelCodes::LowBytes) return {whole.left & UINT8_MAX, whole.right & UINT8_MAX};
  return whole;
}

/// Adds the products of kRows rows with one panel.
template <PanelCodes kCodes, size_t kRows>
TC_INLINE void addProducts(U32 (&sums)[kRows][2], const int16_t* firstRow, size_t rowStride, const std::byte* panel,
                           size_t panelBytes) {
  const int16_t* rows[kRows];
  TC_UNROLL for (size_t i = 0; i < kRows; ++i) rows[i] = firstRow + i * rowStride;
  const auto accumulate = [&](size_t pair) __attribute__((always_inline)) {
    const CodePair weights = loadWeights<kCodes>(panel + pair * kPairBytes<kCodes>);
    TC_UNROLL for (size_t i = 0; i < kRows; ++i) {
      const I16 inputs = wasm_v128_load32_splat(rows[i] + 2 * pair);
      sums[i][0] += as<uint32_t>(wasm_i32x4_dot_i16x8(inputs, weights.left));
      sums[i][1] += as<uint32_t>(wasm_i32x4_dot_i16x8(inputs, weights.right));
    }
  };
  const auto moveOn = [&](size_t pairs) __attribute__((always_inline)) {
    TC_UNROLL for (size_t i = 0; i < kRows; ++i) advance(rows[i], 2 * pairs);
    advance(panel, pairs * kPairBytes<kCodes>);
  };
  const std::byte* const last = panel + panelBytes - kPairBytes<kCodes>;
  if constexpr (kRows == 1) {
    // A lone row has registers to spare, and too little work in a step to pay for a branch.
    constexpr size_t kSteps = 4;
    for (size_t left = panelBytes / (kSteps * kPairBytes<kCodes>); left > 0; --left) {
      TC_UNROLL for (size_t pair = 0; pair < kSteps; ++pair) accumulate(pair);
      moveOn(kSteps);
    }
    if (panel > last) return;
  }
  do {
    accumulate(0);
    // Without a branch between the steps, Node 20 does the loads of both first, and runs out of registers.
    if (panel == last) break;
    accumulate(1);
    moveOn(2);
  } while (panel <= last);
}

/// Multiplies the rows [first, last), in tiles that divide them.
template <PanelCodes kCodes, size_t kRows>
[[gnu::noinline]] void multiplyTiles(const PanelProduct product, size_t first, size_t last) {
  const size_t panelBytes = product.pairs * kPairBytes<kCodes>;
  forEachTile<kRows>(product, panelBytes, first, last,
                     [&](U32(&sums)[kRows][2], const int16_t* rows, const std::byte* panel)
                         __attribute__((always_inline)) {
                           addProducts<kCodes, kRows>(sums, rows, product.rowStride, panel, panelBytes);
                         });
}

template <PanelCodes kCodes>
void multiply(const PanelProduct& product) {
  const size_t tiled = product.rowCount / kTileRows * kTileRows;
  if (tiled > 0) multiplyTiles<kCodes, kTileRows>(product, 0, tiled);
  if (tiled < product.rowCount) multiplyTiles<kCodes, 1>(product, tiled, product.rowCount);
}

}  // namespace

const int32_t kZeroSums[PanelLayout::kStripColumns] = {};

void multiplyPanels(PanelCodes codes, const PanelProduct& product) {
  using enum PanelCodes;
  constexpr void (*kByCodes[])(const PanelProduct&) = {multiply<Int4>, multiply<Int8>, multiply<Int16>,
                                                       multiply<HighBytes>, multiply<LowBytes>};
  kByCodes[static_cast<size_t>(codes)](product);
}

int32_t sumOfRow(const int16_t* row, size_t count) {
  I32 parts{};
  size_t k = 0;
  for (; k + kCodeLanes <= count; k += kCodeLanes) parts += wasm_i32x4_extadd_pairwise_i16x8(load(row + k));
  int32_t sum = parts[0] + parts[1] + parts[2] + parts[3];
  for (; k < count; ++k) sum += row[k];
  return sum;
}

}  // namespace tensorcast
