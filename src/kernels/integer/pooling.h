#pragma once

#include "kernels/integer/codes.h"
#include "kernels/layers/window.h"
#include "tensorcast/context.h"

namespace tensorcast {

/// Windows of codes that are not dilated, over arrays that are not empty. Padding takes no part in either.
struct IntegerPooling {
  Window window;
  size_t channels;
  Codes input;
  /// Of the input's dtype.
  CodeRange output;
  /// The input's scale over the output's.
  float ratio;

  void maximum(const Context& context, std::byte* out, const std::byte* in) const;
  /// A mean halfway between two codes goes to the one that is further from 0, as in TensorFlow Lite.
  void average(const Context& context, std::byte* out, const std::byte* in) const;
};

}  // namespace tensorcast
