#pragma once

#include "kernels/integer/panels.h"
#include "tensorcast/tensor.h"

namespace tensorcast {

/// Float32 weights that are held as the codes of a narrower dtype, packed for products. In a plan, they stand in a
/// float32 tensor's place, for the layers and gathers that can read them as they are.
class NarrowWeights final : public Object {
 public:
  struct Form {
    /// Integers of 4 or 8 bits, or floats of at most 16. float16 must be finite, and is slow to read on some
    /// processors where it is subnormal.
    DType dtype;
    PanelLayout layout;
    /// Whether the weights are [columns, depth], and not the reverse.
    bool transposed;
    /// Whether each block of the depth has its own scales.
    bool blocked;
    bool hasZeroPoints;
    /// Whether a layer may narrow its input to 16 bits, for an integer product.
    bool narrowsInput;

    size_t scaleRows() const { return blocked ? (layout.depth + layout.blockDepth - 1) / layout.blockDepth : 1; }
    /// The scales, any zero points and the energies, each as rows of padded columns, and then the panels.
    int64_t bytes() const;
  };

  NarrowWeights(const Form& form, Buffer storage) : Object(Kind::Weights), form_(form), storage_(std::move(storage)) {}

  /// Null for a tensor that holds its own values.
  static const NarrowWeights* in(const Tensor& tensor);
  /// The tensor itself, or else the values that it stands for.
  static Tensor widened(const Tensor& tensor);

  /// Fills the storage. The terms are float32, with one entry or one for each column of each block.
  void pack(const Tensor& codes, const Tensor& scales, const Tensor& zeroPoints) const;

  const Form& form() const { return form_; }
  const PanelLayout& layout() const { return form_.layout; }
  /// Of the matrix as it was given.
  size_t rows() const { return form_.transposed ? layout().columns : layout().depth; }
  const std::byte* panels() const { return reinterpret_cast<const std::byte*>(terms(termRows())); }
  /// For each column, of the block that has the depth `k`. Zero points are those of the codes as panels hold them.
  const float* scales(size_t k) const { return terms(form_.blocked ? k / layout().blockDepth : 0); }
  const float* zeroPoints(size_t k) const { return scales(k) + form_.scaleRows() * layout().paddedColumns(); }
  /// The sum of the squares of each column's weights.
  const float* energies() const { return terms(termRows() - 1); }

  /// Writes the panel that starts at `column` as [depth][column], from the even depth `top` on, within one block.
  void widenPanel(float* out, size_t column, size_t top, size_t pairs) const;
  /// For float16 and bfloat16: the products of one row with a strip, which is never widened in memory.
  void multiplyRow(float* totals, const PanelLayout::Strip& strip, const float* row) const;
  /// Writes all of the weights.
  void widen(float* out) const;
  /// Writes one row of the matrix.
  void widenRow(float* out, size_t row) const;

 private:
  size_t termRows() const { return form_.scaleRows() * (form_.hasZeroPoints ? 2 : 1) + 1; }
  float* terms(size_t row) const { return reinterpret_cast<float*>(storage_.data()) + row * layout().paddedColumns(); }
  /// Calls visit(weights, top, depth) for each block of one panel.
  template <class Visit>
  void forEachBlock(size_t column, Visit visit) const;

  Form form_;
  Buffer storage_;
};

}  // namespace tensorcast
