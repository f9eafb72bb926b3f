#pragma once

#include <cstddef>
#include <cstdint>

/// The kernels that may use relaxed SIMD. One such instruction would stop the whole core from compiling in an engine
/// that lacks them, so relaxed.cpp is compiled twice: into the core without them, and into a small second module with
/// them. Where that one compiles, JavaScript puts its functions in the core's table, in place of the core's own.
///
/// So these must be called through a pointer, and never directly. The second module has no stack and no data.
namespace tensorcast {

struct TileProduct;
template <class T>
struct DepthwiseRow;
template <class Element>
struct ProductOf;

void relaxedTiles(const TileProduct& product);
void relaxedDepthwiseRow(const DepthwiseRow<float>& row);
void relaxedBlockTile(float* out, size_t outStride, const float* a, const float* b, size_t depth);
/// The core's own does nothing. See kernels/integer/byte_dot.h.
void relaxedByteTiles(const ProductOf<int8_t>& product);
/// Whether the second module is in place.
bool relaxedIsPresent();

}  // namespace tensorcast
