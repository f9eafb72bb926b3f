#pragma once

#include "kernels/integer/codes.h"
#include "kernels/layers/resize.h"

namespace tensorcast {

/// Blends codes bilinearly, and rounds them to nearest even. The output has the input's scale and zero point.
void resizeCodes(const Context& context, const Resizing& resizing, DType dtype, std::byte* out, const std::byte* in);

}  // namespace tensorcast
