// conv2d(input, filter) and its gradients, conv2d.inputGradient(gradient, filter, the input's shape) and
// conv2d.filterGradient(input, gradient, the filter's shape). All three take the same attributes.

#include "ops/layers/convolution.h"

#include "ops/families.h"

namespace tensorcast {

int64_t stepAlong(Attributes attributes, const Attribute<Integers>& attribute, int axis) {
  const Integers steps = attributes.get(attribute);
  if (steps.empty()) return 1;
  if (steps.size() != 2) fail(ErrorCode::InvalidArgument, "{} must have a height and a width", attribute.name);
  return checkPositive(attribute.name, steps[axis]);
}

namespace {

Shape filterOf(const Call& call) { return withRank(call[1], "the filter", 4); }
Shape inputOf(const Call& call) { return withRank(call[0], "the input", 4); }

Shape outputShape(const Call& call) { return ConvolutionShapes(call.attributes, inputOf(call), filterOf(call)).output; }

Shape inputGradientShape(const Call& call) {
  const Shape filter = filterOf(call);
  Shape input = shapeFromSizes(call[2], call.dtype());
  // TensorFlow also takes the height and width alone.
  if (input.rank() == 2) input = {inputOf(call)[0], input[0], input[1], filter[2]};
  input = withRank({call.dtype(), input, {}}, "the result", 4);
  input.set(0, checkGradientShape(call[0], ConvolutionShapes(call.attributes, input, filter).output)[0]);
  return input;
}

Shape filterGradientShape(const Call& call) {
  const Shape filter = imageShapeFrom(call[2], call.dtype());
  checkGradientShape(call[1], ConvolutionShapes(call.attributes, inputOf(call), filter).output);
  return filter;
}

/// Runs one of the three kernels, each of which reads the call's two operands.
template <class Kernel>
void runWidened(const Call& call, const Tensor& result, const Shape& input, const Shape& filter, Kernel kernel) {
  if (call[0].size() == 0 || call[1].size() == 0) return void(std::memset(result.data(), 0, result.buffer.size()));
  const ConvolutionShapes shapes(call.attributes, input, filter);
  const DType compute = computeType(result.dtype);
  const Tensor wide = workspaceFor(result, compute);
  kernel(call.context, {compute, shapes.window, shapes.sizes}, wide.data(), converted(call[0], compute).data(),
         converted(call[1], compute).data());
  storeAs(result, wide);
}

constexpr OpDef convolutionOp(const char* name, Shape (*shape)(const Call&),
                              void (*kernel)(const Call&, const Tensor&)) {
  return {.name = name,
          .operands = 2,
          .accepts = kFloats | DTypeSet{DType::Int32},
          .attributes = kAttributes<kStrides, kDilations, kPadding, kExplicitPadding, kDepthwise>,
          .type = &kSameType,
          .shape = shape,
          .kernel = kernel};
}

constexpr OpDef kOps[] = {
    convolutionOp("conv2d", outputShape,
                  [](const Call& call, const Tensor& result) {
                    runWidened(call, result, call[0].shape, call[1].shape, convolve);
                  }),
    convolutionOp("conv2d.inputGradient", inputGradientShape,
                  [](const Call& call, const Tensor& result) {
                    runWidened(call, result, result.shape, call[1].shape, convolveTransposed);
                  }),
    convolutionOp("conv2d.filterGradient", filterGradientShape,
                  [](const Call& call, const Tensor& result) {
                    runWidened(call, result, call[0].shape, result.shape, correlate);
                  }),
};

const Family kFamily(kOps);

}  // namespace

ConvolutionShapes::ConvolutionShapes(Attributes attributes, const Shape& input, const Shape& filter) {
  const bool depthwise = attributes.get(kDepthwise);
  const int64_t channels = input[3];
  const int64_t depth = filter[2];
  int64_t outputs = filter[3];
  int64_t groups = 1;
  if (filter[0] == 0 || filter[1] == 0 || depth == 0) {
    fail(ErrorCode::InvalidShape, "the filter has shape {}, and so reads nothing", filter);
  }
  if (channels != kUnknown && depth != kUnknown) {
    if (depthwise ? channels != depth : channels % depth != 0 || channels == 0) {
      fail(ErrorCode::InvalidShape, "the input {} has {} channels on its last axis, but the filter {} takes {}", input,
           channels, filter, depth);
    }
    groups = depthwise ? channels : channels / depth;
  }
  if (depthwise) {
    const int64_t known = std::max(channels, depth);
    outputs = known == kUnknown || outputs == kUnknown ? kUnknown : known * outputs;
  } else if (outputs != kUnknown && outputs % groups != 0) {
    fail(ErrorCode::InvalidShape, "the input {} makes {} groups for the filter {}, whose outputs do not divide by that",
         input, groups, filter);
  }
  window.batch = input[0];
  for (const int axis : {0, 1}) {
    (axis == 0 ? window.y : window.x) =
        placeWindows(attributes, axis,
                     {input[axis + 1], filter[axis], stepAlong(attributes, kStrides, axis),
                      stepAlong(attributes, kDilations, axis)});
  }
  output = {input[0], window.y.output, window.x.output, outputs};
  const auto size = [](int64_t count) { return static_cast<size_t>(count); };
  sizes = {size(filter[0]), size(filter[1]), size(depthwise ? 1 : depth), size(outputs / groups), size(groups)};
}

}  // namespace tensorcast
