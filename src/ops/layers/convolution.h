#pragma once

#include "kernels/layers/convolve.h"
#include "ops/layers/windows.h"

namespace tensorcast {

/// Each has an entry for the height and the width, or is empty for ones.
inline constexpr Attribute<Integers> kStrides{"strides"};
inline constexpr Attribute<Integers> kDilations{"dilations"};
/// The filter is [height, width, channels, multiplier], and not [height, width, channels / groups, outputs].
inline constexpr Attribute<bool> kDepthwise{"depthwise"};

/// The stride or the dilation along the height (0) or width (1).
int64_t stepAlong(Attributes attributes, const Attribute<Integers>& attribute, int axis);

/// A convolution's geometry, checked as far as the shapes are known.
struct ConvolutionShapes {
  ConvolutionShapes(Attributes attributes, const Shape& input, const Shape& filter);

  Shape output;
  /// These two mean something only when the shapes are known.
  Window window;
  FilterSizes sizes;
};

}  // namespace tensorcast
