// Linear quantization, in float32.

#include <cmath>
#include <limits>

#include "kernels/elementwise/arithmetic.h"
#include "kernels/elementwise/saturate.h"
#include "kernels/elementwise/unary.h"
#include "kernels/random/stochastic.h"
#include "kernels/reduce/error_sums.h"
#include "ops/families.h"
#include "ops/quantization/scale_layout.h"
#include "ops/random/seeds.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

using enum DType;

constexpr DTypeSet kTargets = DTypeSet{Int8, UInt8, Int16, UInt16} | kNibbles | kTinyFloats;

constexpr Attribute<int64_t> kOffset{"offset"};
constexpr Attribute<bool> kHasZeroPoint{"hasZeroPoint"};
constexpr Attribute<bool> kScaleWasGiven{"scaleWasGiven"};
constexpr Attribute<bool> kSymmetric{"symmetric"};

bool isFinite(float value) { return std::abs(value) < INFINITY; }

/// Called once a reduction has shown that some element is not finite.
[[noreturn]] void refuseNonFinite(const Call& call) {
  const Tensor& x = call[0];
  constexpr size_t kPiece = 1024;
  float piece[kPiece];
  size_t position = 0;
  for (;; ++position) {
    if (position % kPiece == 0) {
      convert(piece, Float32, x.data() + position * widthOf(x.dtype), x.dtype, std::min(kPiece, x.size() - position));
    }
    if (!isFinite(piece[position % kPiece])) break;
  }
  const float value = piece[position % kPiece];
  const char* infinity = value > 0 ? "Infinity" : "-Infinity";
  fail(ErrorCode::InvalidValue,
       "the value at {} (flat index {}) is {}{}; only finite values can be quantized, so replace it first, as in "
       "where(isFinite(x), x, 0)",
       indicesOf(position, x.shape), position + call.get(kOffset), std::isnan(value) ? "NaN" : infinity,
       x.dtype == Float64 ? " in float32" : "");
}

/// The least value of each group, then the greatest.
Shape rangeShape(const Call& call) {
  Shape shape = ScaleLayout(call).scaleShape();
  if (shape.hasRank()) shape.insert(0, 2);
  return shape;
}

void rangeKernel(const Call& call, const Tensor& result) {
  const std::span bounds(result.data<float>(), result.size());
  if (call[0].size() == 0) {
    std::ranges::fill(bounds, 0);
    return;
  }
  const ScaleLayout layout(call);
  layout.reduce(Reduction::Minimum, bounds.data(), call[0]);
  layout.reduce(Reduction::Maximum, bounds.data() + bounds.size() / 2, call[0]);
  if (!std::ranges::all_of(bounds, isFinite)) refuseNonFinite(call);
}

struct GroupParameters {
  float scale, zeroPoint;
};

/// Works out each group's parameters from its range.
class Calibration {
 public:
  explicit Calibration(const Call& call)
      : lows_(call[0].data<float>()),
        highs_(lows_ + call[0].size() / 2),
        target_(call.target),
        symmetric_(call.get(kSymmetric)),
        least_(static_cast<float>(integerMin(target_))),
        most_(isInteger(target_) ? static_cast<float>(integerMax(target_))
                                 : static_cast<float>(info(target_).format->largest())) {}

  GroupParameters of(size_t group) const {
    // Zero is always in range, so that it stays exact.
    const float low = std::min(lows_[group], 0.0F);
    const float high = std::max(highs_[group], 0.0F);
    if (low == high) return {1, symmetric_ ? 0 : least_};
    if (symmetric_ && low < 0 && info(target_).kind == Kind::UInt) {
      fail(ErrorCode::InvalidValue, "symmetric {} cannot hold negative values; use symmetric: false or a signed dtype",
           target_);
    }
    const float levels = most_ - least_;
    float scale = symmetric_ ? std::max(high, -low) / most_ : (high - low) / levels;
    if (!isFinite(scale)) scale = high / levels - low / levels;
    scale = std::max(scale, std::numeric_limits<float>::denorm_min());
    return {scale, symmetric_ ? 0 : std::nearbyint(least_ - low / scale)};
  }

 private:
  const float *lows_, *highs_;
  DType target_;
  bool symmetric_;
  float least_, most_;
};

Shape parameterShape(const Call& call) {
  if (!call.get(kSymmetric) && !isInteger(call.target)) {
    fail(ErrorCode::InvalidArgument, "{} has no zero point, so symmetric cannot be false", call.target);
  }
  Shape shape = call[0].shape;
  if (shape.hasRank()) shape.erase(0);
  return shape;
}

template <float GroupParameters::* kParameter>
void parameterKernel(const Call& call, const Tensor& result) {
  const Calibration calibration(call);
  const Tensor wide = workspaceFor(result, Float32);
  const size_t groups = wide.size();
  for (size_t group = 0; group < groups; ++group) wide.data<float>()[group] = calibration.of(group).*kParameter;
  storeAs(result, wide);
}

bool hasZeroPoint(const Call& call) { return call.get(kHasZeroPoint); }

const Tensor* seedOf(const Call& call) {
  return call.inputs.size() > (hasZeroPoint(call) ? 3 : 2) ? call.inputs.back() : nullptr;
}

/// Inputs: the values, the scale, a zero point if the attributes say so, and a seed for stochastic rounding.
Shape scaledShape(const Call& call) {
  const ScaleLayout layout(call);
  requireDType(call[1], "scale", kFloats);
  layout.check(call[1], "scale");
  if (hasZeroPoint(call)) {
    requireDType(call[2], "zeroPoint", {kFloats.has(call.dtype()) ? call.target : call.dtype()});
    layout.check(call[2], "zeroPoint");
  }
  if (seedOf(call) != nullptr) checkSeed(*seedOf(call));
  return call[0].shape;
}

/// The scale and zero point of a call, as float32 streams.
class Parameters {
 public:
  explicit Parameters(const Call& call)
      : scale_(converted(call[1], Float32)),
        zeroPoint_(hasZeroPoint(call) ? converted(call[2], Float32) : Tensor{}),
        scaleLayout_(call),
        zeroPointLayout_(call) {}

  std::span<const float> scales() const { return {scale_.data<float>(), scale_.size()}; }
  Value scale(Pipeline& pipeline) { return scaleLayout_.spread(pipeline, scale_); }
  Value zeroPoint(Pipeline& pipeline) { return zeroPointLayout_.spread(pipeline, zeroPoint_); }

 private:
  Tensor scale_, zeroPoint_;
  ScaleLayout scaleLayout_, zeroPointLayout_;
};

void checkGivenScale(const Call& call, const Parameters& parameters) {
  for (const Reduction reduction : {Reduction::Minimum, Reduction::Maximum}) {
    float extreme = 0;
    reduceAxes(reduction, &extreme, Float32, call[0], UINT32_MAX);
    if (!isFinite(extreme)) refuseNonFinite(call);
  }
  if (!std::ranges::all_of(parameters.scales(), [](float scale) { return scale > 0 && isFinite(scale); })) {
    fail(ErrorCode::InvalidValue, "every scale must be positive and finite");
  }
}

void quantizeKernel(const Call& call, const Tensor& result) {
  Parameters parameters(call);
  if (call.get(kScaleWasGiven)) checkGivenScale(call, parameters);
  const bool toInteger = isInteger(result.dtype);
  RandomSource source{{}, static_cast<uint64_t>(call.get(kOffset))};
  Pipeline pipeline;
  Value x = cast(pipeline, pipeline.input(call[0], result.shape), Float32);
  x = divide(pipeline, x, parameters.scale(pipeline));
  if (const Tensor* seed = seedOf(call)) {
    source.stream = streamFromSeed(Algorithm::Philox, *seed);
    x = roundStochastically(pipeline, x, result.dtype, source);
  } else if (toInteger) {
    x = roundHalfToEven(pipeline, x);
  }
  if (hasZeroPoint(call)) x = add(pipeline, x, parameters.zeroPoint(pipeline));
  pipeline.run((toInteger ? cast : saturateCast)(pipeline, x, result.dtype), result.data(), result.size());
}

/// A finite value that was rounded away from zero may lie up to one step past its dtype's range. It becomes the limit.
Value withinRange(Pipeline& pipeline, Value x, Value step, DType dtype) {
  const auto limit = [&](double value) { return number(pipeline, value, Float32); };
  constexpr double kLargest = std::numeric_limits<float>::max();
  x = maximum(pipeline, minimum(pipeline, x, limit(kLargest)), limit(-kLargest));
  if (widthOf(dtype) >= sizeof(float)) return x;
  const double largest = info(dtype).format->largest();
  step = maximum(pipeline, step, limit(0));
  x = minimum(pipeline, x, maximum(pipeline, subtract(pipeline, x, step), limit(largest)));
  return maximum(pipeline, x, minimum(pipeline, add(pipeline, x, step), limit(-largest)));
}

void dequantizeKernel(const Call& call, const Tensor& result) {
  Parameters parameters(call);
  Pipeline pipeline;
  Value x = cast(pipeline, pipeline.input(call[0], result.shape), Float32);
  if (hasZeroPoint(call)) x = subtract(pipeline, x, parameters.zeroPoint(pipeline));
  const Value scale = parameters.scale(pipeline);
  x = withinRange(pipeline, multiply(pipeline, x, scale), scale, result.dtype);
  pipeline.run(cast(pipeline, x, result.dtype), result.data(), result.size());
}

constexpr DTypeSet kComparable = kNumeric - kComplex;

/// Inputs: the reference and the other tensor, whose dtypes may differ. The result holds an ErrorSums.
Shape compareShape(const Call& call) {
  requireDType(call[1], "the second tensor", kComparable);
  if (!call[0].shape.isCompatibleWith(call[1].shape)) {
    fail(ErrorCode::InvalidShape, "shapes {} and {} differ", call[0].shape, call[1].shape);
  }
  return {sizeof(ErrorSums) / sizeof(double)};
}

constexpr TypeRule kRestoredType{
    [](DType, DType target) { return targetOr(target, Float32); },
    [](Message& reason, DType, DType target) { explainTarget(reason, target, Float32, "which it computes in"); },
};

constexpr OpDef quantizationOp(const char* name, DTypeSet accepts, DTypeSet targets, const TypeRule& type,
                               Shape (*shape)(const Call&), void (*kernel)(const Call&, const Tensor&)) {
  return {.name = name,
          .operands = 1,
          .accepts = accepts,
          .targets = targets,
          .attributes = kAttributes<kScaleAxis, kBlockSize, kOffset, kHasZeroPoint, kScaleWasGiven, kSymmetric>,
          .type = &type,
          .shape = shape,
          .kernel = kernel};
}

constexpr OpDef kOps[] = {
    quantizationOp("quantize.range", kFloats, kTargets, kAlways<Float32>, rangeShape, rangeKernel),
    quantizationOp("quantize.scale", {Float32}, kTargets, kAlways<Float32>, parameterShape,
                   parameterKernel<&GroupParameters::scale>),
    quantizationOp("quantize.zeroPoint", {Float32}, kTargets, kTargetType, parameterShape,
                   parameterKernel<&GroupParameters::zeroPoint>),
    quantizationOp("quantize", kFloats, kTargets, kTargetType, scaledShape, quantizeKernel),
    quantizationOp("dequantize", kTargets, kFloats, kRestoredType, scaledShape, dequantizeKernel),
    quantizationOp(
        "compare", kComparable, {}, kAlways<Float64>, compareShape,
        [](const Call& call, const Tensor& result) { *result.data<ErrorSums>() = measureError(call[0], call[1]); }),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
