#pragma once

#include "tensorcast/context.h"
#include "tensorcast/tensor.h"

namespace tensorcast {

struct CropSampling {
  bool nearest;
  /// What a sample outside the image gives.
  float outside;
};

/// Fills float32 [boxes, height, width, channels] from float32 images, neither of them empty. A box is (top, left,
/// bottom, right) as shares of the image that its entry of `owners` names, which must exist.
void cropAndResize(const Context& context, const Tensor& crops, const Tensor& images, const float* boxes,
                   const int32_t* owners, CropSampling sampling);

}  // namespace tensorcast
