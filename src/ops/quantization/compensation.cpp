// Compensated rounding of a layer's weights. See kernels/quantization/compensation.h.

#include "kernels/quantization/compensation.h"

#include <algorithm>

#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

/// Input: the Gram matrix of a layer's inputs.
Shape feedbackShape(const Call& call) {
  const Shape shape = mergeShapes(call[0].shape, {kUnknown, kUnknown});
  return mergeShapes(shape, {shape[1], shape[0]});
}

void feedbackKernel(const Call& call, const Tensor& result) {
  std::copy_n(call[0].data<float>(), result.size(), result.data<float>());
  if (!factorFeedback(call.context, result.data<float>(), result.shape[0])) {
    fail(ErrorCode::InvalidValue, "the matrix is not positive definite");
  }
}

/// Inputs: the weights as [inputs, outputs], a scale and a zero point for each, and the feedback.
Shape compensatedShape(const Call& call) {
  if (call.target == DType::Invalid) fail(ErrorCode::InvalidDType, "it needs the dtype to round to");
  Shape shape{kUnknown, kUnknown};
  for (size_t i = 0; i < 3; ++i) shape = mergeShapes(shape, call[i].shape);
  mergeShapes(call[3].shape, {shape[0], shape[0]});
  return shape;
}

void compensatedKernel(const Call& call, const Tensor& result) {
  const Grid grid{call.target, call[1].data<float>(), call[2].data<float>()};
  roundWithFeedback(call.context, result.data<float>(), call[0].data<float>(), call[3].data<float>(), grid,
                    result.shape[0], result.shape[1]);
}

constexpr OpDef kOps[] = {
    {.name = "quantize.feedback",
     .operands = 1,
     .accepts = {DType::Float32},
     .type = &kSameType,
     .shape = feedbackShape,
     .kernel = feedbackKernel},
    {.name = "quantize.compensated",
     .operands = 4,
     .accepts = {DType::Float32},
     .targets = DTypeSet{DType::Int8, DType::UInt8, DType::Int16, DType::UInt16, DType::Float16, DType::BFloat16} |
                kNibbles | kTinyFloats,
     .type = &kAlways<DType::Float32>,
     .shape = compensatedShape,
     .kernel = compensatedKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
