#include "kernels/relaxed/relaxed.h"

#include "kernels/layers/depthwise_row.h"
#include "kernels/matrix/block_tile.h"
#include "kernels/products/dense_tiles.h"

// src/bindings/relaxed.cpp lists the same names.
#ifdef __wasm_relaxed_simd__
#define TC_EXPORT(name) __attribute__((export_name(name)))
constexpr bool kIsSecondModule = true;
#else
#define TC_EXPORT(name)
constexpr bool kIsSecondModule = false;
#endif

namespace tensorcast {

TC_EXPORT("tiles") void relaxedTiles(const TileProduct& product) { dense_tiles::multiply<float>(product); }

TC_EXPORT("depthwiseRow") void relaxedDepthwiseRow(const DepthwiseRow<float>& row) { depthwise_row::convolve(row); }

TC_EXPORT("blockTile")
void relaxedBlockTile(float* out, size_t outStride, const float* a, const float* b, size_t depth) {
  block_tile::multiply(out, outStride, a, b, depth);
}

TC_EXPORT("isPresent") bool relaxedIsPresent() { return kIsSecondModule; }

}  // namespace tensorcast
