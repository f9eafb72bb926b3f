#pragma once

#include "kernels/products/product_kernel.h"

/// The product kernels whose weights have the dtype of their pixels.
namespace tensorcast {

/// Their panels are [tap][depth][column], with this many bytes of columns.
inline constexpr size_t kPanelBytes = 32;

/// The kernel for a filter of float32, float64 or int32. Only float32 has an epilogue. A `relaxed` one may use fused
/// multiply-add.
const ProductKernel& denseKernel(DType dtype, const FilterSizes& sizes, bool relaxed = false);

}  // namespace tensorcast
