#pragma once

#include <cstddef>

#include "tensorcast/tensor.h"

/// Data movement, by element width and never by dtype. Strides count elements.
namespace tensorcast {

/// memcpy, but quick for a few bytes too.
void copyBytes(void* out, const void* in, size_t bytes);

/// Writes `count` copies of one element.
void fillElements(void* out, const void* element, size_t width, size_t count);

struct MatrixCopy {
  size_t rows, columns;
  /// Of the source; either may be 0, which repeats. The destination's rows are contiguous.
  size_t rowStride, columnStride;
  size_t outRowStride;
};

/// Copies a strided matrix, in tiles if that transposes it.
void copyMatrix(void* out, const void* in, size_t width, const MatrixCopy& layout);

/// Copies the rows of `rowBytes` bytes that `indices` names.
void gatherRows(std::byte* out, const std::byte* in, size_t rowBytes, const int64_t* indices, size_t count);

}  // namespace tensorcast
