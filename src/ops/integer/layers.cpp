// Layers on codes, whose filters are packed once by ops of their own:
//   quantized.packFilter([outputs, height, width, depth]), for quantized.conv2d and quantized.dense
//   quantized.packDepthwise([height, width, outputs]), for quantized.depthwise
// Each layer takes (x, packed filter, multipliers, bias), and is told the filter's shape as conv2d would have it.

#include "kernels/integer/convolution.h"
#include "kernels/integer/depthwise.h"
#include "kernels/movement/copy.h"
#include "ops/families.h"
#include "ops/integer/terms.h"
#include "ops/layers/convolution.h"

namespace tensorcast {
namespace {

enum class FilterType : uint8_t { Int8, UInt8, Int4 };
constexpr DType kFilterTypes[] = {DType::Int8, DType::UInt8, DType::Int4};

constexpr Attribute<FilterType> kFilterType{"filterType", FilterType::Int8, "int8 uint8 int4"};
constexpr Attribute<Integers> kFilterShape{"filterShape"};
constexpr Attribute<int64_t> kFilterZeroPoint{"filterZeroPoint"};
constexpr Attribute<int64_t> kGroups{"groups", 1};

/// The shape of a filter that is to be packed.
Shape knownFilter(const Call& call, int rank) {
  const Shape shape = withRank(call[0], "the filter", rank);
  if (shape.elements() < 1) fail(ErrorCode::InvalidShape, "the filter's shape, {}, must be known and not empty", shape);
  checkedByteSize(call.dtype(), shape.elements());
  return shape;
}

PanelLayout layoutToPack(const Call& call) {
  const Shape shape = knownFilter(call, 4);
  const auto groups = static_cast<size_t>(checkPositive("groups", call.get(kGroups)));
  if (shape[0] % groups != 0) fail(ErrorCode::InvalidShape, "the filter {} does not make {} groups", shape, groups);
  return {info(call.dtype()).bits, shape.product(1, 4), shape[0] / groups, groups};
}

void packKernel(const Call& call, const Tensor& result) {
  const PanelLayout layout = layoutToPack(call);
  layout.pack(result.data(), {call[0].data(), call.dtype(), 1, layout.depth});
}

Shape packedDepthwiseShape(const Call& call) {
  const Shape shape = knownFilter(call, 3);
  return {IntegerDepthwise::packedSize(shape[0], shape[1], shape[2])};
}

void packDepthwiseKernel(const Call& call, const Tensor& result) {
  const Shape& shape = call[0].shape;
  const Tensor bytes = call.dtype() == DType::Int4 ? converted(call[0], DType::Int8) : call[0];
  IntegerDepthwise::pack(result.data<int16_t>(), bytes.data(), checkedCodes(bytes.dtype, call.get(kFilterZeroPoint)),
                         shape[0], shape[1], shape[2]);
}

Shape filterOf(const Call& call) {
  Shape shape;
  for (const int64_t size : call.get(kFilterShape)) shape.append(checkPositive("each size of the filter", size));
  if (shape.rank() != 4) fail(ErrorCode::InvalidShape, "the filter's shape, {}, must have 4 axes", shape);
  checkedByteSize(DType::Int8, shape.elements());
  return shape;
}

/// Checks what follows the filter, for an output of this shape.
Shape withTermsChecked(const Call& call, const Shape& output) {
  requireDType(call[2], "the multipliers", {DType::Float32});
  requireDType(call[3], "the bias", kIndexTypes);
  const int64_t channels = output.hasRank() ? output[output.rank() - 1] : kUnknown;
  for (const Tensor* terms : call.inputs.subspan(2)) {
    const int64_t count = terms->shape.elements();
    if (count == 1 || sizesAgree(count, channels)) continue;
    fail(ErrorCode::InvalidShape, "there are {} scales or biases for {} channels", count, channels);
  }
  return output;
}

void checkPacked(const Tensor& packed, int64_t bytes) {
  if (kNumeric.has(packed.dtype) && std::cmp_equal(packed.buffer.size(), bytes)) return;
  fail(ErrorCode::InvalidShape, "the filter was packed for another shape or number of groups");
}

void convolveCodes(const Call& call, const Tensor& result, const Window& window, const FilterSizes& sizes) {
  const DType filterType = kFilterTypes[static_cast<size_t>(call.get(kFilterType))];
  const PanelLayout layout{info(filterType).bits, sizes.products(), sizes.columns, sizes.groups};
  checkPacked(call[1], layout.bytes());
  const Codes filter = checkedCodes(filterType, call.get(kFilterZeroPoint));
  const Requantizer requantizer(outputCodes(call, result.dtype), call[2], call[3], sizes.outputChannels());
  IntegerConvolution{window,      inputCodes(call, 0), layout, call[1].data(), filter.zeroPoint - filter.signedOffset(),
                     &requantizer}
      .run(call.context, result.data(), call[0].data());
}

ConvolutionShapes shapesOf(const Call& call) {
  return {call.attributes, withRank(call[0], "the input", 4), filterOf(call)};
}

Shape convolvedShape(const Call& call) { return withTermsChecked(call, shapesOf(call).output); }

void convolutionKernel(const Call& call, const Tensor& result) {
  const ConvolutionShapes shapes = shapesOf(call);
  convolveCodes(call, result, shapes.window, shapes.sizes);
}

void depthwiseKernel(const Call& call, const Tensor& result) {
  const auto [output, window, sizes] = shapesOf(call);
  if (sizes.depth != 1 || window.taps() > IntegerDepthwise::kMostTaps) {
    fail(ErrorCode::InvalidShape, "the filter {} is not a depthwise one of at most {} taps", filterOf(call),
         IntegerDepthwise::kMostTaps);
  }
  const size_t channels = sizes.outputChannels();
  checkPacked(call[1], IntegerDepthwise::packedSize(sizes.height, sizes.width, channels) * sizeof(int16_t));
  Buffer input = call[0].buffer;
  if (sizes.columns > 1 && call[0].size() > 0) {
    input = Buffer(int64_t{input.size()} * sizes.columns);
    copyMatrix(input.data(), call[0].data(), widthOf(call.dtype()),
               {call[0].size(), sizes.columns, 1, 0, sizes.columns});
  }
  const Requantizer requantizer(outputCodes(call, result.dtype), call[2], call[3], channels);
  IntegerDepthwise{window, inputCodes(call, 0), channels, call[1].data<int16_t>(), requantizer}.run(
      call.context, result.data(), input.data());
}

Shape denseShape(const Call& call) {
  const Shape filter = filterOf(call);
  Shape shape = call[0].shape;
  if (!shape.hasRank()) return withTermsChecked(call, shape);
  if (shape.rank() == 0 || !sizesAgree(shape[shape.rank() - 1], filter.product(0, 3))) {
    fail(ErrorCode::InvalidShape, "the input {} does not end in the {} features that the weights take", shape,
         filter.product(0, 3));
  }
  shape.set(shape.rank() - 1, filter[3]);
  return withTermsChecked(call, shape);
}

void denseKernel(const Call& call, const Tensor& result) {
  const Shape filter = filterOf(call);
  const FilterSizes sizes{1, 1, filter.product(0, 3), filter.product(3, 4)};
  convolveCodes(call, result, {result.size() / sizes.columns}, sizes);
}

constexpr OpDef layerOp(const char* name, Shape (*shape)(const Call&), void (*kernel)(const Call&, const Tensor&)) {
  return {.name = name,
          .operands = 1,
          .accepts = kCodeTypes,
          .targets = kCodeTypes,
          .attributes = kAttributes<kStrides, kDilations, kPadding, kExplicitPadding, kFilterShape, kFilterType,
                                    kFilterZeroPoint, kInputZeroPoints, kZeroPoint, kClamp>,
          .type = &kCodeType,
          .shape = shape,
          .kernel = kernel};
}

constexpr OpDef kOps[] = {
    {.name = "quantized.packFilter",
     .operands = 1,
     .accepts = {DType::Int8, DType::UInt8, DType::Int4},
     .attributes = kAttributes<kGroups>,
     .type = &kAlways<DType::Int8>,
     .shape = [](const Call& call) { return Shape{layoutToPack(call).bytes()}; },
     .kernel = packKernel},
    {.name = "quantized.packDepthwise",
     .operands = 1,
     .accepts = {DType::Int8, DType::UInt8, DType::Int4},
     .attributes = kAttributes<kFilterZeroPoint>,
     .type = &kAlways<DType::Int16>,
     .shape = packedDepthwiseShape,
     .kernel = packDepthwiseKernel},
    layerOp("quantized.conv2d", convolvedShape, convolutionKernel),
    layerOp("quantized.depthwise", convolvedShape, depthwiseKernel),
    layerOp("quantized.dense", denseShape, denseKernel),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
