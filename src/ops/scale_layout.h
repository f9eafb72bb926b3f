#pragma once

#include "kernels/reduce/blocks.h"
#include "tensorcast/ops.h"

namespace tensorcast {

/// Which elements share a scale: all of them, each slice along an axis, or each block along it. The scales are laid
/// out as in ONNX's QuantizeLinear.
class ScaleLayout {
 public:
  /// Reads the call's first three attributes: whether there is an axis, the axis, and the block size or 0.
  explicit ScaleLayout(const Call& call);

  Shape scaleShape() const;
  /// Refuses a scale or zero point, called `name`, that does not have that shape.
  void check(const Tensor& parameter, const char* name) const;

  /// Reduces each group of `x`, which is not empty, to a float32.
  void reduce(Reduction reduction, float* out, const Tensor& x) const;

  /// Gives each element its group's entry of a float32 tensor. A layout serves one tensor, and both outlive the run.
  Value spread(Pipeline& pipeline, const Tensor& parameter);

 private:
  const Shape& shape_;
  bool hasAxis_;
  int axis_ = 0;
  Blocks blocks_{};
};

}  // namespace tensorcast
