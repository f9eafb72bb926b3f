#include "ops/quantization/scale_layout.h"

namespace tensorcast {

ScaleLayout::ScaleLayout(const Call& call) : shape_(call[0].shape), hasAxis_(call.attributes.has(kScaleAxis)) {
  blocks_.blockSize = static_cast<size_t>(std::min(call.get(kBlockSize), kMaxElements));
  if (!hasAxis_ || !shape_.hasRank()) return;
  axis_ = normalizeAxis(call.get(kScaleAxis), shape_.rank());
  if (shape_.elements() > 0) blocks_.span = AxisSpan::of(shape_, axis_);
}

Shape ScaleLayout::scaleShape() const {
  if (!hasAxis_) return {};
  const int64_t length = shape_[axis_];
  const auto blockSize = static_cast<int64_t>(blocks_.blockSize);
  if (blockSize == 0) return {length};
  Shape shape = shape_;
  if (length != kUnknown) shape.set(axis_, (length + blockSize - 1) / blockSize);
  return shape;
}

void ScaleLayout::check(const Tensor& parameter, const char* name) const {
  const Shape expected = scaleShape();
  if (parameter.shape.isCompatibleWith(expected) || (!hasAxis_ && parameter.shape == Shape{1})) return;
  fail(ErrorCode::InvalidShape, "{} has shape {}, but values of shape {} with this axis and blockSize need {}", name,
       parameter.shape, shape_, expected);
}

void ScaleLayout::reduce(Reduction reduction, float* out, const Tensor& x) const {
  if (blocks_.blockSize > 0) return reduceBlocks(reduction, out, x, blocks_);
  reduceAxes(reduction, out, DType::Float32, x, hasAxis_ ? ~(1U << axis_) : UINT32_MAX);
}

Value ScaleLayout::spread(Pipeline& pipeline, const Tensor& parameter) {
  if (blocks_.blockSize > 0) {
    blocks_.parameters = parameter.data<float>();
    return spreadOverBlocks(pipeline, blocks_);
  }
  Tensor aligned = parameter;
  for (int axis = axis_ + 1; hasAxis_ && axis < shape_.rank(); ++axis) aligned.shape.append(1);
  return pipeline.input(aligned, shape_);
}

}  // namespace tensorcast
