#include "kernels/relaxed/relaxed.h"

#include "kernels/integer/byte_tiles.h"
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

TC_EXPORT("byteTiles") void relaxedByteTiles([[maybe_unused]] const ByteProduct& product) {
#ifdef __wasm_relaxed_simd__
  multiplyByteTiles(product, [](v128_t weights, v128_t inputs, v128_t sums) {
    return wasm_i32x4_relaxed_dot_i8x16_i7x16_add(weights, inputs, sums);
  });
#endif
}

TC_EXPORT("isPresent") bool relaxedIsPresent() { return kIsSecondModule; }

}  // namespace tensorcast
