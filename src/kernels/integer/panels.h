#pragma once

#include <algorithm>

#include "tensorcast/dtype.h"

namespace tensorcast {

/// A matrix of codes in memory, with strides in elements. Its groups are side by side along the columns.
struct CodeMatrix {
  const std::byte* data;
  /// int4, uint4, int8, uint8 or int16.
  DType dtype;
  size_t depthStride, columnStride;
};

/// The order in which integer products read a filter: [group][strip][block][panel][pair][column][2]. A pair is two
/// steps of the depth, which `i32x4.dot_i16x8_s` takes at once. Codes are stored signed, and the padding is 0.
struct PanelLayout {
  static constexpr size_t kPanelColumns = 8;
  /// The sums of a strip's columns are finished together, while they are in the level-1 cache.
  static constexpr size_t kStripColumns = 64;
  /// So many products of an int16 and a byte cannot overflow an int32.
  static constexpr size_t kMostBlockDepth = 256;

  /// 4, 8 or 16.
  size_t bits;
  /// The columns are those of one group.
  size_t depth, columns, groups = 1;
  /// Even.
  size_t blockDepth = kMostBlockDepth;

  /// Some columns of one group.
  struct Strip {
    size_t group, left, columns;

    size_t panels() const { return (columns + kPanelColumns - 1) / kPanelColumns; }
  };

  size_t evenDepth() const { return depth + depth % 2; }
  size_t paddedColumns() const { return (columns + kPanelColumns - 1) / kPanelColumns * kPanelColumns; }
  size_t stripsInGroup() const { return (columns + kStripColumns - 1) / kStripColumns; }
  size_t strips() const { return groups * stripsInGroup(); }
  Strip strip(size_t index) const {
    const size_t left = index % stripsInGroup() * kStripColumns;
    return {index / stripsInGroup(), left, std::min(kStripColumns, columns - left)};
  }
  /// The pairs in the block that starts at the depth `top`.
  size_t pairsAt(size_t top) const { return std::min(blockDepth, evenDepth() - top) / 2; }
  /// Of one pair of one panel.
  size_t pairBytes() const { return 2 * kPanelColumns * bits / 8; }
  /// Where that block of a strip starts, in bytes.
  size_t offsetOf(const Strip& strip, size_t top) const {
    const size_t panelsBefore = (strip.group * paddedColumns() + strip.left) / kPanelColumns;
    return (panelsBefore * (evenDepth() / 2) + top / 2 * strip.panels()) * pairBytes();
  }
  int64_t bytes() const;

  /// Unsigned codes are stored less `signedOffset`.
  void pack(std::byte* panels, const CodeMatrix& source) const;

  static int32_t signedOffset(DType dtype) { return info(dtype).kind == Kind::UInt ? 1 << (info(dtype).bits - 1) : 0; }
};

}  // namespace tensorcast
