#pragma once

#include "numeric/simd.h"

/// The inner loop of a product whose operands are both packed as it runs.
namespace tensorcast::block_tile {

using namespace simd;

// The register tile. x86 has 16 vector registers, and the engine keeps two of them.
inline constexpr size_t kTileRows = 4;
inline constexpr size_t kTileVectors = 2;
template <class T>
inline constexpr size_t kTileColumns = kTileVectors * kLanes<T>;

// A sliver of B stays in the level-1 cache while a block of A streams from level 2.
inline constexpr size_t kBlockDepth = 256;
/// Padded so that the rows of a tile fall in different cache sets.
inline constexpr size_t kPackedStride = kBlockDepth + 16;

/// Adds one tile of the product of packed blocks to `out`.
template <class T>
[[gnu::noinline]] void multiply(T* out, size_t outStride, const T* a, const T* b, size_t depth) {
  Vec<T> sums[kTileRows][kTileVectors] = {};
  const auto accumulate = [&](size_t k) __attribute__((always_inline)) {
    Vec<T> right[kTileVectors];
    TC_UNROLL for (size_t j = 0; j < kTileVectors; ++j) right[j] = load(b + k * kTileColumns<T> + j * kLanes<T>);
    TC_UNROLL for (size_t i = 0; i < kTileRows; ++i) {
      const Vec<T> left = splat(a[i * kPackedStride + k]);
      TC_UNROLL for (size_t j = 0; j < kTileVectors; ++j) sums[i][j] = multiplyAdd(left, right[j], sums[i][j]);
    }
  };
  for (const T* const last = a + depth - 1; a <= last; a += 2, b += 2 * kTileColumns<T>) {
    accumulate(0);
    // Without a branch between the steps, Node 20 does the loads of both first, and runs out of registers.
    if (a == last) break;
    accumulate(1);
    // Keeps LLVM from deriving `b` from a counter, which costs more than stepping it.
    asm("" : "+r"(b));
  }
  TC_UNROLL for (size_t i = 0; i < kTileRows; ++i) {
    TC_UNROLL for (size_t j = 0; j < kTileVectors; ++j) {
      T* to = out + i * outStride + j * kLanes<T>;
      store(to, load(to) + sums[i][j]);
    }
  }
}

}  // namespace tensorcast::block_tile
