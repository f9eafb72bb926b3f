// The ops of detectors, on boxes given as (top, left, bottom, right).

#include <algorithm>
#include <cmath>

#include "kernels/boxes/crop.h"
#include "kernels/boxes/suppression.h"
#include "ops/families.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

using enum DType;

/// The number of boxes, for each of which `perBox` has one entry.
int32_t countBoxes(const Tensor& boxes, const Tensor& perBox, const char* name) {
  const Shape corners = withRank(boxes, "boxes", 2);
  const int32_t entries = withRank(perBox, name, 1)[0];
  if (!sizesAgree(corners[1], 4) || !sizesAgree(corners[0], entries)) {
    fail(ErrorCode::InvalidShape, "boxes has shape {} and {} has shape {}, but they must be [n, 4] and [n]", corners,
         name, perBox.shape);
  }
  return std::max(corners[0], entries);
}

enum class Method : uint8_t { Bilinear, Nearest };
constexpr Attribute<Method> kMethod{"method", Method::Bilinear, "bilinear nearest"};
constexpr Attribute<double> kExtrapolationValue{"extrapolationValue"};

/// The inputs: images, boxes, the index of each box's image, and the height and width of a crop.
Shape cropShape(const Call& call) {
  const Shape images = withRank(call[0], "image", 4);
  if (images[1] == 0 || images[2] == 0) fail(ErrorCode::InvalidShape, "an image of shape {} has no pixels", images);
  requireDType(call[1], "boxes", {Float32});
  requireDType(call[2], "boxIndices", {Int32});
  // TensorFlow lets no boxes have any shape.
  const bool none = call[1].shape.elements() == 0 && call[2].shape.elements() == 0;
  Shape crops{none ? 0 : countBoxes(call[1], call[2], "boxIndices"), kUnknown, kUnknown, images[3]};
  const IndexList size(call[3], "cropSize");
  for (int axis = 0; axis < 2; ++axis) {
    if (!sizesAgree(size.count, 2) || (size.isKnown(axis) && size.entries[axis] < 1)) {
      fail(ErrorCode::InvalidShape, "cropSize must be a positive height and width, not {}", size.span());
    }
    if (size.isKnown(axis)) crops.set(1 + axis, size.entries[axis]);
  }
  return crops;
}

void cropKernel(const Call& call, const Tensor& result) {
  const auto* boxes = call[1].data<float>();
  const auto* owners = call[2].data<int32_t>();
  for (size_t box = 0; box < call[2].size(); ++box) {
    if (owners[box] < 0 || owners[box] >= call[0].shape[0]) {
      fail(ErrorCode::InvalidValue, "box {} is of image {}, but there are {}", box, owners[box], call[0].shape[0]);
    }
    if (!std::all_of(boxes + 4 * box, boxes + 4 * box + 4, [](float edge) { return __builtin_isfinite(edge); })) {
      fail(ErrorCode::InvalidValue, "box {} has a corner that is NaN or infinite", box);
    }
  }
  const CropSampling sampling{call.get(kMethod) == Method::Nearest, static_cast<float>(call.get(kExtrapolationValue))};
  cropAndResize(call.context, result, converted(call[0], Float32), boxes, owners, sampling);
}

/// Fills the results out with zeros to the most that were asked for.
constexpr Attribute<bool> kPadded{"padded"};
/// TensorFlow Lite's rule: an overlap that reaches the threshold drops a box, in Soft-NMS too.
constexpr Attribute<bool> kDropsAtThreshold{"dropsAtThreshold"};
constexpr const char* kRuleNames[] = {"iouThreshold", "scoreThreshold", "softNmsSigma"};

/// The inputs: boxes, scores, the most to choose, and the three numbers of a Suppression. The results: the indices of
/// the chosen boxes, their scores, and their number.
void suppressionTypes(const Call& call, Results& types) {
  countBoxes(call[0], call[1], "scores");
  const auto most = integerOf(call[2], "maxOutputSize");
  if (most && *most < 0) fail(ErrorCode::InvalidArgument, "maxOutputSize must be 0 or more, not {}", *most);
  for (size_t i = 0; i < 3; ++i) {
    requireScalar(call[3 + i], kRuleNames[i]);
    requireDType(call[3 + i], kRuleNames[i], kReals);
  }
  const Shape chosen{most && call.get(kPadded) ? *most : kUnknown};
  types = {{Int32, chosen, {}}, {call.dtype(), chosen, {}}, {Int32, {}, {}}};
}

float overlapThresholdOf(const Tensor& scalar) {
  const auto threshold = firstElement<float>(scalar, Float32);
  if (!(threshold >= 0 && threshold <= 1)) fail(ErrorCode::InvalidArgument, "iouThreshold must be from 0 to 1");
  return threshold;
}

void suppress(const Call& call, Results& results) {
  const auto number = [&](size_t index) { return firstElement<float>(call[index], Float32); };
  Suppression rule{overlapThresholdOf(call[3]), number(4), number(5), call.get(kDropsAtThreshold)};
  if (rule.softDrops) rule.overlapThreshold = std::nextafter(rule.overlapThreshold, -1.0F);
  if (!(rule.sigma >= 0)) fail(ErrorCode::InvalidArgument, "softNmsSigma must be 0 or more");
  const auto asked = firstElement<int64_t>(call[2], Int64);
  const int64_t most = std::min<int64_t>(asked, call[1].size());
  const Tensor chosen[] = {Tensor::allocate(Int32, {most}), Tensor::allocate(Float32, {most})};
  const size_t found = nonMaxSuppression(chosen[0].data<int32_t>(), chosen[1].data<float>(), most,
                                         converted(call[0], Float32).data<float>(),
                                         converted(call[1], Float32).data<float>(), call[1].size(), rule);
  for (size_t i = 0; i < 2; ++i) {
    Tensor& result = results[i];
    if (!result.hasValue()) result = Tensor::allocate(result.dtype, {static_cast<int64_t>(found)});
    std::fill_n(result.data(), result.buffer.size(), std::byte{0});
    convert(result.data(), result.dtype, chosen[i].data(), chosen[i].dtype, found);
  }
  *results[2].data<int32_t>() = static_cast<int32_t>(found);
}

/// Gives no more places than the classes could fill.
constexpr Attribute<bool> kPadPerClass{"padPerClass"};
constexpr Attribute<bool> kClipBoxes{"clipBoxes", true};

/// The inputs: boxes [batch, n, 1 or classes, 4], scores [batch, n, classes], the most to choose of each class and of
/// each image, and two thresholds. The results: the chosen boxes, their scores, their classes, and each image's count.
void combinedTypes(const Call& call, Results& types) {
  const Shape scores = withRank(call[1], "scores", 3);
  const Shape boxes = withRank(call[0], "boxes", 4);
  if (!boxes.isCompatibleWith({scores[0], scores[1], boxes[2] == 1 ? 1 : scores[2], 4})) {
    fail(ErrorCode::InvalidShape,
         "boxes has shape {} and scores has shape {}, but they must be [batch, n, 1 or classes, 4] and "
         "[batch, n, classes]",
         boxes, scores);
  }
  const auto perClass = integerOf(call[2], "maxOutputSizePerClass");
  const auto total = integerOf(call[3], "maxTotalSize");
  if (perClass.value_or(1) < 1 || total.value_or(1) < 1) {
    fail(ErrorCode::InvalidArgument, "maxOutputSizePerClass and maxTotalSize must be 1 or more");
  }
  for (size_t i = 0; i < 2; ++i) {
    requireScalar(call[4 + i], kRuleNames[i]);
    requireDType(call[4 + i], kRuleNames[i], kReals);
  }
  int64_t places = total.value_or(kUnknown);
  if (call.get(kPadPerClass)) {
    places = perClass && scores[2] != kUnknown ? std::min(places, saturatingProduct(*perClass, scores[2])) : kUnknown;
  }
  const int64_t batch = std::max(boxes[0], scores[0]);
  const Tensor each{Float32, {batch, places}, {}};
  types = {{Float32, {batch, places, 4}, {}}, each, each, {Int32, {batch}, {}}};
}

void suppressCombined(const Call& call, Results& results) {
  const Suppression rule{overlapThresholdOf(call[4]), firstElement<float>(call[5], Float32), 0};
  for (const Tensor& result : results) std::fill_n(result.data(), result.buffer.size(), std::byte{0});
  if (call[1].size() == 0) return;
  const Shape& shape = call[1].shape;
  const size_t places = results[1].shape[1];
  const size_t perClass = std::min<int64_t>(firstElement<int64_t>(call[2], Int64), places);
  for (int32_t image = 0; image < shape[0]; ++image) {
    const ClassScores scored{call[0].data<float>() + image * call[0].shape.product(1, 4),
                             call[1].data<float>() + image * shape.product(1, 3), shape.product(1, 2),
                             shape.product(2, 3), call[0].shape[2] == 1};
    const std::vector<Detection> found = suppressEachClass(scored, perClass, places, rule);
    for (size_t i = 0, at = image * places; i < found.size(); ++i, ++at) {
      std::transform(found[i].box, found[i].box + 4, results[0].data<float>() + 4 * at,
                     [&](float edge) { return call.get(kClipBoxes) ? std::clamp(edge, 0.0F, 1.0F) : edge; });
      results[1].data<float>()[at] = found[i].score;
      results[2].data<float>()[at] = static_cast<float>(found[i].label);
    }
    results[3].data<int32_t>()[image] = static_cast<int32_t>(found.size());
  }
}

constexpr OpDef kOps[] = {
    {.name = "cropAndResize",
     .operands = 1,
     .accepts = kReals,
     .attributes = kAttributes<kMethod, kExtrapolationValue>,
     .type = &kAlways<Float32>,
     .shape = cropShape,
     .kernel = cropKernel},
    {.name = "nonMaxSuppression",
     .operands = 2,
     .accepts = {Float16, Float32},
     .attributes = kAttributes<kPadded, kDropsAtThreshold>,
     .type = &kAlways<Int32>,
     .outputs = suppressionTypes,
     .compute = suppress},
    {.name = "combinedNonMaxSuppression",
     .operands = 2,
     .accepts = {Float32},
     .attributes = kAttributes<kPadPerClass, kClipBoxes>,
     .type = &kSameType,
     .outputs = combinedTypes,
     .compute = suppressCombined},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
