#include "ops/layers/windows.h"

namespace tensorcast {

int64_t checkPositive(const char* name, int64_t value) {
  if (value < 1 || value > INT32_MAX) {
    fail(ErrorCode::InvalidArgument, "{} must be from 1 to {}, not {}", name, INT32_MAX, value);
  }
  return value;
}

WindowAxis placeWindows(Attributes attributes, int axis, const WindowRequest& request) {
  const auto [input, taps, stride, dilation] = request;
  const Padding padding = attributes.get(kPadding);
  int64_t before = 0;
  int64_t total = 0;
  if (padding == Padding::Explicit) {
    const Integers sides = attributes.get(kExplicitPadding);
    if (sides.size() != 4 || std::ranges::any_of(sides, [](int64_t side) { return side < 0 || side > INT32_MAX; })) {
      fail(ErrorCode::InvalidArgument, "the padding must be four sizes that are not negative, not {}",
           std::span<const int64_t>(sides));
    }
    before = sides[2 * axis];
    total = before + sides[2 * axis + 1];
  }
  if (input == kUnknown || stride == kUnknown || (taps == kUnknown && padding != Padding::Same)) {
    return {.output = kUnknown};
  }
  const int64_t span = (std::max<int64_t>(taps, 1) - 1) * dilation + 1;
  int64_t output = (input + total - span + stride) / stride;
  if (padding == Padding::Same) {
    output = (input + stride - 1) / stride;
    total = std::max<int64_t>((output - 1) * stride + span - input, 0);
    before = total / 2;
  }
  const char* const side = axis == 0 ? "height" : "width";
  if (output < 0) {
    fail(ErrorCode::InvalidShape, "a window of {} {} does not fit in an input of {} {}; pad it, or use SAME padding",
         side, span, side, input + total);
  }
  if (input + total + span > INT32_MAX) {
    fail(ErrorCode::LimitExceeded, "the padded {}, {}, and the window's, {}, add up to more than {}", side,
         input + total, span, INT32_MAX);
  }
  // A stride past the padded input is never taken. Capping it keeps the kernels' positions within an int32.
  const int64_t step = std::min(stride, input + total + 1);
  const auto narrow = [](int64_t size) { return static_cast<int32_t>(size); };
  return {narrow(input), narrow(output), narrow(taps), narrow(step), narrow(taps > 1 ? dilation : 1), narrow(before)};
}

Shape checkGradientShape(const Tensor& gradient, const Shape& expected) {
  if (!gradient.shape.isCompatibleWith(expected)) {
    fail(ErrorCode::InvalidShape, "the forward op would give shape {}, but the values to send back have shape {}",
         expected, gradient.shape);
  }
  return mergeShapes(gradient.shape, expected);
}

Shape imageShapeFrom(const Tensor& sizes, DType dtype) {
  return withRank({dtype, shapeFromSizes(sizes, dtype), {}}, "the result", 4);
}

}  // namespace tensorcast
