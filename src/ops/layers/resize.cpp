// resize(images, [height, width]) blends pixels into float32, and resizeNearest moves them. For either,
// resize.gradient(gradient, the images' shape) takes the same attributes. quantized.resize blends codes bilinearly.
// bandedProduct(images, weights, reads) resizes one axis by any filter: `weights` has a row for each new position, and
// `reads` marks the entries of it that count.

#include "kernels/layers/resize.h"

#include "kernels/integer/resize.h"
#include "kernels/layers/banded_product.h"
#include "ops/families.h"
#include "ops/layers/windows.h"

namespace tensorcast {
namespace {

constexpr Attribute<Interpolation> kMethod{"method", Interpolation::Nearest, "nearest bilinear bicubic"};
constexpr Attribute<bool> kAlignCorners{"alignCorners"};
constexpr Attribute<bool> kHalfPixelCenters{"halfPixelCenters"};
constexpr Attribute<int64_t> kAxis{"axis"};

void checkImages(const Call& call, const Shape& images) {
  if (call.get(kAlignCorners) && call.get(kHalfPixelCenters)) {
    fail(ErrorCode::InvalidArgument, "alignCorners and halfPixelCenters cannot both be set");
  }
  if (images[1] == 0 || images[2] == 0 || images[3] == 0) {
    fail(ErrorCode::InvalidShape, "images of shape {} have nothing to resize", images);
  }
}

Shape resizedShape(const Call& call) {
  Shape shape = withRank(call[0], "the input", 4);
  checkImages(call, shape);
  const IndexList size(call[1], "the size");
  if (!sizesAgree(size.count, 2)) fail(ErrorCode::InvalidShape, "the size must be a height and a width");
  for (const int i : {0, 1}) shape.set(i + 1, size.isKnown(i) ? checkPositive("the size", size.entries[i]) : kUnknown);
  return shape;
}

Shape gradientShape(const Call& call) {
  const Shape images = imageShapeFrom(call[1], call.dtype());
  checkImages(call, images);
  checkImages(call, checkGradientShape(call[0], {images[0], kUnknown, kUnknown, images[3]}));
  return images;
}

Resizing resizingOf(const Call& call, const Shape& from, const Shape& to) {
  const auto size = [](int32_t count) { return static_cast<size_t>(count); };
  return {.method = call.get(kMethod),
          .alignCorners = call.get(kAlignCorners),
          .halfPixelCenters = call.get(kHalfPixelCenters),
          .batch = size(from[0]),
          .channels = size(from[3]),
          .inHeight = size(from[1]),
          .inWidth = size(from[2]),
          .outHeight = size(to[1]),
          .outWidth = size(to[2])};
}

void resizeKernel(const Call& call, const Tensor& result) {
  resizingOf(call, call[0].shape, result.shape)
      .run(call.context, result.dtype, result.data(), converted(call[0], result.dtype).data());
}

void codesKernel(const Call& call, const Tensor& result) {
  Resizing resizing = resizingOf(call, call[0].shape, result.shape);
  resizing.method = Interpolation::Bilinear;
  resizeCodes(call.context, resizing, result.dtype, result.data(), call[0].data());
}

void gradientKernel(const Call& call, const Tensor& result) {
  const DType compute = computeType(result.dtype);
  const Tensor wide = workspaceFor(result, compute);
  resizingOf(call, result.shape, call[0].shape)
      .spread(call.context, compute, wide.data(), converted(call[0], compute).data());
  storeAs(result, wide);
}

Shape bandedShape(const Call& call) {
  requireDType(call[2], "reads", kBool);
  const Shape matrix = mergeShapes(withRank(call[1], "the weights", 2), call[2].shape);
  Shape shape = withRank(call[0], "the input", 4);
  const int axis = normalizeAxis(call.get(kAxis), 4);
  mergeShapes({shape[axis]}, {matrix[1]});
  shape.set(axis, matrix[0]);
  return shape;
}

void bandedKernel(const Call& call, const Tensor& result) {
  if (call[0].size() == 0) return fillWithNumber(result, 0);
  const AxisSpan span = AxisSpan::of(call[0].shape, normalizeAxis(call.get(kAxis), 4));
  BandedProduct{call[1].data<float>(), call[2].data<bool>(), static_cast<size_t>(call[1].shape[0]), span}.run(
      call.context, result.data<float>(), call[0].data<float>());
}

constexpr OpDef kOps[] = {
    {.name = "bandedProduct",
     .operands = 2,
     .accepts = {DType::Float32},
     .attributes = kAttributes<kAxis>,
     .type = &kSameType,
     .shape = bandedShape,
     .kernel = bandedKernel},
    {.name = "resize",
     .operands = 1,
     .accepts = kReals,
     .attributes = kAttributes<kMethod, kAlignCorners, kHalfPixelCenters>,
     .type = &kAlways<DType::Float32>,
     .shape = resizedShape,
     .kernel = resizeKernel},
    {.name = "resizeNearest",
     .operands = 1,
     .accepts = kReals,
     .attributes = kAttributes<kAlignCorners, kHalfPixelCenters>,
     .type = &kSameType,
     .shape = resizedShape,
     .kernel = resizeKernel},
    {.name = "quantized.resize",
     .operands = 1,
     .accepts = kCodeTypes,
     .attributes = kAttributes<kAlignCorners, kHalfPixelCenters>,
     .type = &kSameType,
     .shape = resizedShape,
     .kernel = codesKernel},
    {.name = "resize.gradient",
     .operands = 1,
     .accepts = kFloats,
     .attributes = kAttributes<kMethod, kAlignCorners, kHalfPixelCenters>,
     .type = &kSameType,
     .shape = gradientShape,
     .kernel = gradientKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
