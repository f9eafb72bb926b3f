#pragma once

#include "kernels/layers/window.h"
#include "ops/rules.h"

/// The rules that convolutions and poolings share. Images are [batch, height, width, channels].
namespace tensorcast {

enum class Padding : uint8_t { Valid, Same, Explicit };

inline constexpr Attribute<Padding> kPadding{"padding", Padding::Valid, "VALID SAME EXPLICIT"};
/// Top, bottom, left and right.
inline constexpr Attribute<Integers> kExplicitPadding{"explicitPadding"};

/// What is asked for along one axis. The first three may be unknown.
struct WindowRequest {
  int64_t input, taps, stride, dilation = 1;
};

/// Places the windows along the height (0) or width (1). If anything is unknown, so is the output's size.
WindowAxis placeWindows(Attributes attributes, int axis, const WindowRequest& request);

/// Refuses a stride, a dilation or a window size that is not a positive int32.
int64_t checkPositive(const char* name, int64_t value);

/// Refuses an output's gradient that cannot have the `expected` shape, and gives what is known of it.
Shape checkGradientShape(const Tensor& gradient, const Shape& expected);

/// The shape of rank 4 that a tensor of sizes describes.
Shape imageShapeFrom(const Tensor& sizes, DType dtype);

}  // namespace tensorcast
