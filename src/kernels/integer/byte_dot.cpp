#include "kernels/integer/byte_dot.h"

#include "kernels/relaxed/relaxed.h"

namespace tensorcast {

void (*multiplyBytes)(const ByteProduct& product) = relaxedByteTiles;

std::optional<DType> exactByteType() {
  // Engines differ in the sign of the rows, and in whether two products saturate or wrap in 16 bits. These show both.
  constexpr size_t kDepth = 4;
  constexpr int8_t kRows[kTileRows * kDepth] = {-128, -128, -128, -128, -1, -1, -1, -1};
  constexpr int32_t kWeights = kDepth * INT8_MIN;
  std::byte panel[kDepth * PanelLayout::kPanelColumns];
  std::ranges::fill(panel, static_cast<std::byte>(INT8_MIN));
  int32_t sums[kTileRows][PanelLayout::kStripColumns];
  sums[0][0] = sums[1][0] = 0;
  multiplyBytes({kRows, kTileRows, kDepth, panel, 1, kDepth / 2, sums[0], kZeroSums, false});
  if (sums[0][0] == -128 * kWeights && sums[1][0] == -1 * kWeights) return DType::Int8;
  if (sums[0][0] == 128 * kWeights && sums[1][0] == 255 * kWeights) return DType::UInt8;
  return std::nullopt;
}

}  // namespace tensorcast
