#include "kernels/integer/products.h"

#include "kernels/integer/code_pair.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr size_t kSumStride = PanelLayout::kStripColumns;
constexpr size_t kPanelColumns = PanelLayout::kPanelColumns;

template <PanelCodes kCodes>
constexpr size_t kPairBytes = kCodes == PanelCodes::Int4 ? 8 : (kCodes == PanelCodes::Int8 ? 16 : 32);

/// The left (0) or right (1) four columns of a pair.
template <PanelCodes kCodes>
TC_INLINE I16 loadWeights(const std::byte* pair, size_t half) {
  const CodePair both = loadPair(pair, kPairBytes<kCodes> * 8 / (2 * kPanelColumns));
  const I16 whole = half == 0 ? both.left : both.right;
  if constexpr (kCodes == PanelCodes::HighBytes) return whole >> 8;
  return kCodes == PanelCodes::LowBytes ? whole & UINT8_MAX : whole;
}

template <PanelCodes kCodes, size_t kRows, size_t kPanels>
TC_INLINE void addProducts(U32 (&sums)[kRows][2 * kPanels], const int16_t* firstRow, size_t rowStride,
                           const std::byte* firstPanel, size_t panelBytes) {
  const int16_t* rows[kRows];
  const std::byte* panels[kPanels];
  TC_UNROLL for (size_t i = 0; i < kRows; ++i) rows[i] = firstRow + i * rowStride;
  TC_UNROLL for (size_t j = 0; j < kPanels; ++j) panels[j] = firstPanel + j * panelBytes;
  const auto accumulate = [&](size_t pair) __attribute__((always_inline)) {
    TC_UNROLL for (size_t i = 0; i < kRows; ++i) {
      const I16 inputs = wasm_v128_load32_splat(rows[i] + 2 * pair);
      TC_UNROLL for (size_t j = 0; j < 2 * kPanels; ++j) {
        const I16 weights = loadWeights<kCodes>(panels[j / 2] + pair * kPairBytes<kCodes>, j % 2);
        sums[i][j] += as<uint32_t>(wasm_i32x4_dot_i16x8(inputs, weights));
      }
    }
  };
  const std::byte* const last = firstPanel + panelBytes - kPairBytes<kCodes>;
  do {
    accumulate(0);
    // Without a branch between the steps, Node 20 does the loads of both first, and runs out of registers.
    if (panels[0] == last) break;
    accumulate(1);
    TC_UNROLL for (size_t i = 0; i < kRows; ++i) advance(rows[i], 4);
    TC_UNROLL for (size_t j = 0; j < kPanels; ++j) advance(panels[j], 2 * kPairBytes<kCodes>);
  } while (panels[0] <= last);
}

/// Multiplies the rows [first, last) by the panels [left, right), in tiles that divide both. There is at least one.
template <PanelCodes kCodes, size_t kRows, size_t kPanels>
[[gnu::noinline]] void multiplyTiles(const PanelProduct product, size_t first, size_t last, size_t left, size_t right) {
  const size_t panelBytes = product.pairs * kPairBytes<kCodes>;
  const std::byte* const end = product.panels + right * panelBytes;
  for (size_t row = first; row < last; row += kRows) {
    const int16_t* const rows = product.rows + row * product.rowStride;
    const std::byte* panels = product.panels + left * panelBytes;
    int32_t* out = product.sums + row * kSumStride + left * kPanelColumns;
    const int32_t* start = product.start + left * kPanelColumns;
    do {
      U32 sums[kRows][2 * kPanels];
      const auto each = [&](auto visit) __attribute__((always_inline)) {
        TC_UNROLL for (size_t i = 0; i < kRows; ++i) {
          TC_UNROLL for (size_t j = 0; j < 2 * kPanels; ++j) visit(sums[i][j], i * kSumStride, j * kLanes<int32_t>);
        }
      };
      if (product.continues) {
        each([&](U32& sum, size_t i, size_t j) { sum = load(out + i + j); });
      } else {
        each([&](U32& sum, size_t, size_t j) { sum = load(start + j); });
      }
      addProducts<kCodes, kRows, kPanels>(sums, rows, product.rowStride, panels, panelBytes);
      each([&](U32& sum, size_t i, size_t j) { store(out + i + j, sum); });
      advance(panels, kPanels * panelBytes);
      advance(out, kPanels * kPanelColumns);
      advance(start, kPanels * kPanelColumns);
    } while (panels < end);
  }
}

template <PanelCodes kCodes>
void multiply(const PanelProduct& product) {
  const size_t tiled = product.rowCount / kTileRows * kTileRows;
  if (tiled > 0) multiplyTiles<kCodes, kTileRows, 1>(product, 0, tiled, 0, product.panelCount);
  if (tiled == product.rowCount) return;
  size_t wide = 0;
  if constexpr (kCodes == PanelCodes::Int4 || kCodes == PanelCodes::Int8) {
    // A lone row takes several panels at once, to share the loop's own work among more sums.
    constexpr size_t kPanels = 4;
    wide = product.panelCount / kPanels * kPanels;
    if (wide > 0) multiplyTiles<kCodes, 1, kPanels>(product, tiled, product.rowCount, 0, wide);
  }
  if (wide < product.panelCount)
    multiplyTiles<kCodes, 1, 1>(product, tiled, product.rowCount, wide, product.panelCount);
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
