// Each pooling's operands are followed by its window and its strides, which have an entry for each of the four axes.
//   maxPool(x), avgPool(x)
//   maxPool.gradient(x, gradient) and its transpose, maxPool.take(x, values shaped as x is)
//   avgPool.gradient(gradient), with x's shape as a last input

#include "kernels/layers/pooling.h"

#include "ops/families.h"
#include "ops/layers/windows.h"

namespace tensorcast {
namespace {

constexpr Attribute<int64_t> kRadius{"radius"};

/// The four entries of a window or of strides.
Shape stepsOf(const Tensor& tensor, const char* name) {
  const IndexList list(tensor, name);
  if (!sizesAgree(list.count, 4)) fail(ErrorCode::InvalidShape, "{} must have 4 entries, not {}", name, list.count);
  Shape steps;
  for (int i = 0; i < 4; ++i) steps.append(list.isKnown(i) ? checkPositive(name, list.entries[i]) : kUnknown);
  return steps;
}

struct PoolingShapes {
  Shape output;
  Window window;
  size_t channels;

  /// The window is the input at index `first`.
  PoolingShapes(const Call& call, const Shape& input, size_t first) : channels(input[3]) {
    const Shape taps = stepsOf(call[first], "the window");
    const Shape strides = stepsOf(call[first + 1], "strides");
    if (taps[0] > 1 || strides[0] > 1) fail(ErrorCode::InvalidArgument, "cannot pool along the batch axis");
    if (taps[3] > 1 || strides[3] > 1) {
      poolChannels(input, taps, strides);
      return;
    }
    window.batch = input[0];
    for (const int axis : {0, 1}) {
      (axis == 0 ? window.y : window.x) =
          placeWindows(call.attributes, axis, {input[axis + 1], taps[axis + 1], strides[axis + 1]});
    }
    const Integers sides = call.get(kExplicitPadding);
    for (size_t i = 0; call.get(kPadding) == Padding::Explicit && i < sides.size(); ++i) {
      if (taps[1 + i / 2] == kUnknown || sides[i] < taps[1 + i / 2]) continue;
      fail(ErrorCode::InvalidArgument, "padding of {} must be less than the window's {}", sides[i], taps[1 + i / 2]);
    }
    output = {input[0], window.y.output, window.x.output, taps[3] == kUnknown ? kUnknown : input[3]};
  }

  /// Each pixel's channels are read as a row of one-channel pixels.
  void poolChannels(const Shape& input, const Shape& taps, const Shape& strides) {
    const bool known = input[3] != kUnknown && taps[3] != kUnknown;
    if (taps[1] > 1 || taps[2] > 1 || !sizesAgree(taps[3], strides[3]) || (known && input[3] % taps[3] != 0)) {
      fail(ErrorCode::InvalidArgument,
           "the window {} pools channels, so it must be one pixel, equal its stride, and divide the channels of {}",
           taps, input);
    }
    output = input;
    output.set(3, known ? input[3] / taps[3] : kUnknown);
    window = {input.product(0, 3), {}, {input[3], output[3], taps[3], taps[3]}};
    channels = 1;
  }
};

Shape inputOf(const Call& call) { return withRank(call[0], "the input", 4); }
Shape pooledShape(const Call& call) { return PoolingShapes(call, inputOf(call), 1).output; }

Shape maximumGradientShape(const Call& call) {
  checkGradientShape(call[1], PoolingShapes(call, inputOf(call), 2).output);
  return inputOf(call);
}

Shape takenShape(const Call& call) { return PoolingShapes(call, checkGradientShape(call[1], inputOf(call)), 2).output; }

Shape averageGradientShape(const Call& call) {
  const Shape input = imageShapeFrom(call[3], call.dtype());
  checkGradientShape(call[0], PoolingShapes(call, input, 1).output);
  return input;
}

/// The narrowest dtype with a kernel that holds every value of `dtype`.
DType poolingType(DType dtype) {
  if (widthOf(dtype) < 4) return DType::Float32;
  return isInteger(dtype) ? DType::Int64 : dtype;
}

/// Runs a kernel that reads one operand, or two.
template <auto kKernel, size_t kOperands, bool kBackward>
void poolingKernel(const Call& call, const Tensor& result) {
  const PoolingShapes shapes(call, kBackward ? result.shape : call[0].shape, kOperands);
  if (call[kOperands - 1].size() == 0) return void(std::memset(result.data(), 0, result.buffer.size()));
  const Pooling pooling{poolingType(result.dtype), shapes.window, shapes.channels};
  const Tensor wide = workspaceFor(result, pooling.dtype);
  const Tensor first = converted(call[0], pooling.dtype);
  if constexpr (kOperands == 1) {
    (pooling.*kKernel)(call.context, wide.data(), first.data());
  } else {
    (pooling.*kKernel)(call.context, wide.data(), first.data(), converted(call[1], pooling.dtype).data());
  }
  storeAs(result, wide);
}

template <auto kKernel, uint8_t kOperands, bool kBackward>
constexpr OpDef poolingOp(const char* name, Shape (*shape)(const Call&), DTypeSet accepts = kFloats) {
  return {.name = name,
          .operands = kOperands,
          .accepts = accepts,
          .attributes = kAttributes<kPadding, kExplicitPadding>,
          .type = &kSameType,
          .shape = shape,
          .kernel = poolingKernel<kKernel, kOperands, kBackward>};
}

Shape neighborsShape(const Call& call) {
  if (call.get(kRadius) < 0) fail(ErrorCode::InvalidArgument, "the radius is negative, {}", call.get(kRadius));
  return inputOf(call);
}

void neighborsKernel(const Call& call, const Tensor& result) {
  const Tensor wide = workspaceFor(result, DType::Float32);
  sumNeighbors(call.context, wide.data<float>(), converted(call[0], DType::Float32).data<float>(),
               result.shape.product(0, 3), result.shape[3], std::min<int64_t>(call.get(kRadius), INT32_MAX));
  storeAs(result, wide);
}

constexpr OpDef kOps[] = {
    poolingOp<&Pooling::maximum, 1, false>("maxPool", pooledShape,
                                           (kReals | DTypeSet{DType::QInt8}) - DTypeSet{DType::UInt64}),
    poolingOp<&Pooling::average, 1, false>("avgPool", pooledShape),
    poolingOp<&Pooling::spreadToMaxima, 2, true>("maxPool.gradient", maximumGradientShape),
    poolingOp<&Pooling::takeAtMaxima, 2, false>("maxPool.take", takenShape),
    poolingOp<&Pooling::spreadEvenly, 1, true>("avgPool.gradient", averageGradientShape),
    // Sums the channels within `radius` of each. It is its own transpose.
    {.name = "sumNeighbors",
     .operands = 1,
     .accepts = kHalves | DTypeSet{DType::Float32},
     .attributes = kAttributes<kRadius>,
     .type = &kSameType,
     .shape = neighborsShape,
     .kernel = neighborsKernel},
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
