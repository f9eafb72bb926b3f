#pragma once

#include "kernels/reduce/blocks.h"
#include "tensorcast/ops.h"

namespace tensorcast {

/// Without an axis there is one scale, and without a block size one for each slice.
inline constexpr Attribute<int64_t> kScaleAxis{"axis"};
inline constexpr Attribute<int64_t> kBlockSize{"blockSize"};

/// Which elements share a scale: all of them, each slice along an axis, or each block along it. The scales are laid
/// out as in ONNX's QuantizeLinear.
class ScaleLayout {
 public:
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
