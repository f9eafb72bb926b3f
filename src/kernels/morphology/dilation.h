#pragma once

#include "kernels/layers/window.h"
#include "tensorcast/context.h"
#include "tensorcast/tensor.h"

/// Grey-scale dilation: the greatest sum of a pixel and the filter's entry for it, over each window and channel.
/// The images and the filter [height, width, channels] are both float32 or both float64.
namespace tensorcast {

void dilate(const Context& context, const Window& window, const Tensor& out, const Tensor& images,
            const Tensor& filter);

/// Writes the flat positions, in the images and in the filter, of the first greatest sum; or -1 for a window that lies
/// wholly on padding.
void locateDilation(const Context& context, const Window& window, int64_t* inImages, int64_t* inFilter,
                    const Tensor& images, const Tensor& filter);

}  // namespace tensorcast
