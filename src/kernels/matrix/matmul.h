#pragma once

#include "tensorcast/context.h"
#include "tensorcast/tensor.h"

namespace tensorcast {

/// A matrix that is stored by rows or by columns: one of the strides is 1.
struct MatrixView {
  const std::byte* data;
  size_t rowStride, columnStride;
};

/// Of a product of [rows, depth] by [depth, columns].
struct ProductSizes {
  size_t rows, depth, columns;
};

/// Multiplies matrices of int32, int64, float32 or float64 in packed blocks, for which it has room for each thread.
class BlockMultiplier {
 public:
  BlockMultiplier(const Context& context, DType dtype, const ProductSizes& largest);

  /// Adds the product to `out`, whose rows are `outStride` elements apart.
  void add(std::byte* out, size_t outStride, MatrixView a, MatrixView b, const ProductSizes& sizes,
           size_t thread) const;

 private:
  DType dtype_;
  void (*floatTile_)(float* out, size_t outStride, const float* a, const float* b, size_t depth);
  size_t leftBytes_, threadBytes_;
  Buffer packed_;
};

/// The operands of one product in a batch.
struct MatrixPair {
  MatrixView a, b;
};

/// A batch of products whose operands have the same strides, none of them empty.
class MatrixBatch {
 public:
  virtual MatrixPair at(size_t index) const = 0;

  /// Writes the first `count` products, by rows.
  void multiply(const Context& context, DType dtype, std::byte* out, size_t count, const ProductSizes& sizes) const;

 protected:
  ~MatrixBatch() = default;
};

}  // namespace tensorcast
