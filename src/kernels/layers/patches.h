#pragma once

#include "kernels/layers/window.h"
#include "kernels/products/packed_filter.h"

namespace tensorcast {

/// Finds the input under each window as runs of contiguous elements, so that it need not be copied. A run is a whole
/// row of the window where its taps are short and adjacent, and otherwise one tap.
class Patches {
 public:
  Patches(const Window& window, const FilterSizes& filter, size_t elementBytes, size_t threads);

  size_t runs() const { return runs_; }
  size_t runLength() const { return runLength_; }

  struct Table {
    /// As TileProduct has them.
    const std::byte* const* starts;
    size_t pixels;
  };

  static constexpr size_t kMostPixels = 64;

  /// The runs of some of the output pixels [first, last), from the first on. It lasts until the thread's next call.
  Table locate(const std::byte* in, size_t group, size_t first, size_t last, size_t thread) const;

 private:
  /// Gives how many of the `count` pixels there was room for.
  size_t locateWindows(const std::byte** table, const std::byte* in, size_t first, size_t count,
                       std::byte* spare) const;
  /// For windows in one row that are all clear of the padding.
  void locateClearTile(const std::byte** starts, const std::byte* corner) const;
  /// For any window. A run that is partly in the padding is copied to `spare`, which moves on.
  void locatePixel(const std::byte** starts, const std::byte* image, int32_t y, int32_t x, std::byte*& spare) const;

  Window window_;
  size_t pixelBytes_, groupBytes_;
  size_t tapsInRun_, runs_, runLength_, runBytes_;
  size_t mostPixels_, tableBytes_, spareBytes_;
  /// A run of zeros, and then for each thread a table and room for copied runs.
  Buffer scratch_;
};

}  // namespace tensorcast
