#pragma once

#include "kernels/products/dense_kernels.h"

/// The loops of the dense kernels.
namespace tensorcast::dense_tiles {

using namespace simd;

inline constexpr size_t kPanelVectors = kPanelBytes / sizeof(v128_t);
template <class T>
inline constexpr size_t kPanelColumns = kPanelBytes / sizeof(T);

/// Adds the products of one run. Vectors past the first panel's come from the panels after it.
template <class T, size_t kRows, size_t kVectors>
TC_INLINE void addRun(Sums<T, kRows, kVectors>& sums, const std::byte* const* starts, size_t length, const T* b,
                      size_t panelSize) {
  const T* a[kRows];
  TC_UNROLL for (size_t i = 0; i < kRows; ++i) a[i] = reinterpret_cast<const T*>(starts[i]);
  const auto accumulate = [&](size_t k) __attribute__((always_inline)) {
    Vec<T> right[kVectors];
    TC_UNROLL for (size_t j = 0; j < kVectors; ++j) {
      right[j] = load(b + j / kPanelVectors * panelSize + k * kPanelColumns<T> + j % kPanelVectors * kLanes<T>);
    }
    TC_UNROLL for (size_t i = 0; i < kRows; ++i) {
      const Vec<T> left = splat(a[i][k]);
      TC_UNROLL for (size_t j = 0; j < kVectors; ++j) sums(i, j) = multiplyAdd(left, right[j], sums(i, j));
    }
  };
  const T* const last = b + (length - 1) * kPanelColumns<T>;
  do {
    accumulate(0);
    // Without a branch between the steps, Node 20 does the loads of both first, and runs out of registers.
    if (b == last) break;
    accumulate(1);
    TC_UNROLL for (size_t i = 0; i < kRows; ++i) advance(a[i], 2);
    advance(b, 2 * kPanelColumns<T>);
  } while (b <= last);
}

/// Multiplies the pixels [first, last) by the columns [left, right), in tiles that divide both.
template <class T, size_t kRows, size_t kVectors>
[[gnu::noinline]] void multiplyBlock(const TileProduct& product, size_t first, size_t last, size_t left, size_t right) {
  const size_t depth = product.runs * product.runLength;
  for (size_t pixel = first; pixel < last; pixel += kRows) {
    const std::byte* const* const tile =
        product.table + pixel / kTilePixels * kTilePixels * product.runs + pixel % kTilePixels;
    for (size_t column = left; column < right; column += kVectors * kLanes<T>) {
      Sums<T, kRows, kVectors> sums;
      const T* b = reinterpret_cast<const T*>(product.panels) + column * depth;
      const T* const end = b + depth * kPanelColumns<T>;
      const std::byte* const* starts = tile;
      do {
        addRun(sums, starts, product.runLength, b, depth * kPanelColumns<T>);
        starts += kTilePixels;
        b += product.runLength * kPanelColumns<T>;
      } while (b < end);
      const size_t offset = pixel * product.outStride + column;
      const T* addend = product.addend == nullptr ? nullptr : reinterpret_cast<const T*>(product.addend) + offset;
      sums.finish(*product.epilogue, product.channel + column, reinterpret_cast<T*>(product.out) + offset, addend,
                  product.outStride);
    }
  }
}

template <class T>
void multiply(const TileProduct& product) {
  const size_t tiled = product.pixels / kTilePixels * kTilePixels;
  const size_t paneled = product.columns / kPanelColumns<T> * kPanelColumns<T>;
  multiplyBlock<T, kTilePixels, kPanelVectors>(product, 0, tiled, 0, paneled);
  size_t wide = 0;
  if constexpr (std::is_same_v<T, float>) {
    // A lone pixel takes several panels at once, to have enough sums in flight.
    constexpr size_t kPanels = 3;
    wide = paneled - paneled % (kPanels * kPanelColumns<T>);
    multiplyBlock<T, 1, kPanels * kPanelVectors>(product, tiled, product.pixels, 0, wide);
    if (paneled < product.columns) {
      multiplyBlock<T, kTilePixels, 1>(product, 0, tiled, paneled, product.columns);
      multiplyBlock<T, 1, 1>(product, tiled, product.pixels, paneled, product.columns);
    }
  }
  multiplyBlock<T, 1, kPanelVectors>(product, tiled, product.pixels, wide, paneled);
}

}  // namespace tensorcast::dense_tiles
