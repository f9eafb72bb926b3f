#pragma once

#include "kernels/layers/window.h"
#include "kernels/products/packed_filter.h"
#include "tensorcast/context.h"

/// A convolution and its two gradients, on arrays in TensorFlow's layouts, none of them empty.
namespace tensorcast {

struct ConvolutionPlan {
  /// float32, float64 or int32.
  DType dtype;
  Window window;
  FilterSizes filter;

  /// Whether each output channel reads one input channel.
  bool isDepthwise() const { return filter.depth == 1 && filter.groups > 1 && dtype != DType::Int32; }
};

void convolve(const Context& context, const ConvolutionPlan& plan, std::byte* out, const std::byte* in,
              std::byte* filter);

/// The transposed convolution: the input's gradient, from the output's.
void convolveTransposed(const Context& context, const ConvolutionPlan& plan, std::byte* out, const std::byte* gradient,
                        std::byte* filter);

/// The filter's gradient, from the input and the output's gradient.
void correlate(const Context& context, const ConvolutionPlan& plan, std::byte* out, const std::byte* in,
               const std::byte* gradient);

}  // namespace tensorcast
