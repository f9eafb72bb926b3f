// Poolings of codes. `window` and `strides` have a height and a width, and without a window the whole image is one.

#include "kernels/integer/pooling.h"

#include "ops/families.h"
#include "ops/integer/terms.h"
#include "ops/layers/convolution.h"

namespace tensorcast {
namespace {

constexpr Attribute<Integers> kWindow{"window"};

Window windowOf(const Call& call, const Shape& input) {
  const Integers taps = call.get(kWindow);
  const Integers strides = call.get(kStrides);
  if (taps.size() != strides.size() || (!taps.empty() && taps.size() != 2)) {
    fail(ErrorCode::InvalidArgument, "the window and the strides must each have a height and a width");
  }
  if (call.get(kPadding) == Padding::Explicit) fail(ErrorCode::InvalidArgument, "the padding must be VALID or SAME");
  const auto along = [&](int axis) {
    const int64_t size = input[axis + 1];
    if (size == 0) fail(ErrorCode::InvalidShape, "images of shape {} have nothing to pool", input);
    if (taps.empty()) return size == kUnknown ? WindowAxis{} : placeWindows({}, axis, {size, size, 1});
    return placeWindows(call.attributes, axis,
                        {size, checkPositive("the window", taps[axis]), checkPositive("strides", strides[axis])});
  };
  return {static_cast<size_t>(input[0]), along(0), along(1)};
}

Shape pooledShape(const Call& call) {
  const Shape input = withRank(call[0], "the input", 4);
  const Window window = windowOf(call, input);
  return {input[0], window.y.output, window.x.output, input[3]};
}

IntegerPooling poolingOf(const Call& call) {
  const Window window = windowOf(call, call[0].shape);
  // The sum of a window must fit an int32.
  const int64_t mostPixels = int64_t{1} << (call.dtype() == DType::Int16 ? 16 : 23);
  if (int64_t{std::min(window.y.taps, window.y.input)} * std::min(window.x.taps, window.x.input) > mostPixels) {
    fail(ErrorCode::LimitExceeded, "a window of {} may have at most {} pixels", call.dtype(), mostPixels);
  }
  return {window, static_cast<size_t>(call[0].shape[3]), inputCodes(call, 0), outputCodes(call, call.dtype()),
          factorOf(call, 0)};
}

template <auto kKernel>
constexpr OpDef poolingOp(const char* name) {
  return {.name = name,
          .operands = 1,
          .accepts = kCodeTypes,
          .attributes = kAttributes<kWindow, kStrides, kPadding, kInputZeroPoints, kFactors, kZeroPoint, kClamp>,
          .type = &kSameType,
          .shape = pooledShape,
          .kernel = [](const Call& call, const Tensor& result) {
            (poolingOf(call).*kKernel)(call.context, result.data(), call[0].data());
          }};
}

constexpr OpDef kOps[] = {
    poolingOp<&IntegerPooling::maximum>("quantized.maxPool"),
    poolingOp<&IntegerPooling::average>("quantized.avgPool"),
};

const Family kFamily(kOps);

}  // namespace
}  // namespace tensorcast
