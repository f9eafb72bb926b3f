#pragma once

#include "kernels/products/epilogue.h"
#include "tensorcast/dtype.h"

/// The inner loops of a convolution or a dense layer: pixels, reached through a table of pointers, times a filter that
/// is packed in panels of columns.
namespace tensorcast {

class PackedFilter;
struct FilterSizes;
struct FilterView;

/// The pixels whose pointers lie together in a table.
inline constexpr size_t kTilePixels = 4;
/// The most that the results of one pixel and one panel may take.
inline constexpr size_t kMostPanelResultBytes = 64;

struct TileProduct {
  /// The starts of each pixel's runs of input, as [tile][run][kTilePixels]. The last tile is filled by repeating.
  const std::byte* const* table;
  size_t pixels, runs, runLength;
  const std::byte* panels;
  /// A multiple of the kernel's `columnUnit`.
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

/// One way to compute products: how it packs a filter, and the tiles that read that and apply the epilogue. A filter
/// remembers the kernel that packed it, so a layer chooses once, when it is prepared.
struct ProductKernel {
  /// Of the pixels that it reads, and of those that it writes.
  DType input, output;
  size_t panelColumns;
  /// It writes columns in multiples of this, which divides `panelColumns`.
  size_t columnUnit;

  size_t (*panelBytes)(const FilterSizes& sizes);
  /// Fills the panels of a filter, which are allocated already.
  void (*pack)(const PackedFilter& filter, const FilterView& source);
  /// Writes the weights out again in TensorFlow's layout.
  void (*unpack)(const PackedFilter& filter, std::byte* out);
  void (*multiply)(const TileProduct& product);
};

}  // namespace tensorcast
