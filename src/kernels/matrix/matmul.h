#pragma once

#include "tensorcast/tensor.h"

namespace tensorcast {

/// A matrix that is stored by rows or by columns: one of the strides is 1.
struct MatrixView {
  const std::byte* data;
  size_t rowStride, columnStride;
};

/// Multiplies [rows, depth] by [depth, columns] matrices of int32, int64, float32 or float64, none of them empty.
class MatrixMultiplier {
 public:
  MatrixMultiplier(DType dtype, size_t rows, size_t depth, size_t columns);

  /// Writes the product by rows.
  void operator()(std::byte* out, MatrixView a, MatrixView b);

 private:
  template <class T>
  void multiply(T* out, MatrixView a, MatrixView b);
  template <class T>
  void multiplyPacked(T* out, MatrixView a, MatrixView b);

  DType dtype_;
  size_t rows_, depth_, columns_;
  /// Space for packed blocks, allocated on first use and kept for the rest of a batch.
  Buffer packed_;
};

}  // namespace tensorcast
