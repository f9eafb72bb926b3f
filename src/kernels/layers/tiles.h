#pragma once

#include "kernels/layers/epilogue.h"
#include "tensorcast/dtype.h"

/// The inner loops of a convolution: pixels, reached through a table of pointers, times a filter packed in panels.
namespace tensorcast {

/// The pixels that are multiplied at once.
inline constexpr size_t kTilePixels = 4;
/// A panel holds this many bytes of columns for each step of the depth.
inline constexpr size_t kPanelBytes = 32;

struct TileProduct {
  /// The starts of each pixel's runs of input, as [tile][run][kTilePixels]. The last tile is filled by repeating.
  const std::byte* const* table;
  size_t pixels, runs, runLength;
  const std::byte* panels;
  /// Whole vectors, for `multiplyTiles`.
  size_t columns;
  std::byte* out;
  /// Laid out as `out` is, or null.
  const std::byte* addend;
  /// In elements.
  size_t outStride;
  const Epilogue* epilogue;
  /// Of the first column, in the epilogue's arrays.
  size_t channel;
};

/// For float32, float64 and int32. Only float32 takes an odd number of vectors.
void multiplyTiles(DType dtype, const TileProduct& product);

/// For float32, one column that is not in a panel, and runs of whole vectors. Writes whole tiles, contiguously.
void multiplyTilesByColumn(const TileProduct& product);

}  // namespace tensorcast
