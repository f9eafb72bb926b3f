#pragma once

#include "kernels/integer/panels.h"

/// The inner loops of every integer product: rows of int16, times one block of one strip of a packed filter.
namespace tensorcast {

/// How the codes in panels are read. The two halves of an int16 are apart where its products could overflow.
enum class PanelCodes : uint8_t { Int4, Int8, Int16, HighBytes, LowBytes };

/// The rows that are multiplied at once.
inline constexpr size_t kTileRows = 4;

template <class Element>
struct ProductOf {
  const Element* rows;
  size_t rowCount, rowStride;
  const std::byte* panels;
  size_t panelCount, pairs;
  /// Its rows are PanelLayout::kStripColumns apart.
  int32_t* sums;
  /// What each column's sums start from, unless they go on from what they are.
  const int32_t* start;
  bool continues;
};
using PanelProduct = ProductOf<int16_t>;
/// See byte_dot.h.
using ByteProduct = ProductOf<int8_t>;

/// A start for sums that have none.
extern const int32_t kZeroSums[PanelLayout::kStripColumns];

/// Adds the products to the sums, modulo 2^32.
void multiplyPanels(PanelCodes codes, const PanelProduct& product);

/// The sum of `count` elements of a row.
int32_t sumOfRow(const int16_t* row, size_t count);

}  // namespace tensorcast
