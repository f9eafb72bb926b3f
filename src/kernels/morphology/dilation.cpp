#include "kernels/morphology/dilation.h"

#include <limits>

#include "numeric/simd.h"

namespace tensorcast {
namespace {

using namespace simd;

/// Raises each of `count` maxima to a value plus an offset.
template <class Float>
void raise(Float* maxima, const Float* values, const Float* offsets, size_t count) {
  size_t i = 0;
  for (; i + kLanes<Float> <= count; i += kLanes<Float>) {
    store(maxima + i, max(load(maxima + i), load(values + i) + load(offsets + i)));
  }
  for (; i < count; ++i) maxima[i] = std::max(maxima[i], values[i] + offsets[i]);
}

/// Calls visit(output pixel, input pixel, tap) for each tap that falls on the input, in each window's row-major order.
template <class Visit>
void forEachTap(const Context& context, const Window& window, size_t channels, const Visit& visit) {
  const WindowAxis &y = window.y, &x = window.x;
  const size_t grain = grainFor(uint64_t{window.taps()} * x.output * channels);
  context.parallelFor(window.outputRows(), grain, [&](size_t begin, size_t end, size_t /*thread*/) {
    for (size_t row = begin; row < end; ++row) {
      const auto top = static_cast<int32_t>(row % y.output);
      const TapRange down = y.inside(top);
      for (int32_t column = 0; column < x.output; ++column) {
        const TapRange across = x.inside(column);
        for (int32_t i = down.first; i < down.last; ++i) {
          const size_t line = row / y.output * y.input + y.origin(top) + i * y.dilation;
          for (int32_t j = across.first; j < across.last; ++j) {
            visit(row * x.output + column, line * x.input + x.origin(column) + j * x.dilation, i * x.taps + j);
          }
        }
      }
    }
  });
}

template <class Float>
void dilateAs(const Context& context, const Window& window, const Tensor& out, const Tensor& images,
              const Tensor& filter) {
  const size_t channels = out.shape[3];
  std::fill_n(out.data<Float>(), out.size(), std::numeric_limits<Float>::lowest());
  forEachTap(context, window, channels, [&](size_t to, size_t from, size_t tap) {
    raise(out.data<Float>() + to * channels, images.data<Float>() + from * channels,
          filter.data<Float>() + tap * channels, channels);
  });
}

template <class Float>
void locateAs(const Context& context, const Window& window, int64_t* inImages, int64_t* inFilter, const Tensor& images,
              const Tensor& filter) {
  const size_t channels = images.shape[3];
  const auto sum = [&](size_t pixel, size_t tap) { return images.data<Float>()[pixel] + filter.data<Float>()[tap]; };
  forEachTap(context, window, channels, [&](size_t to, size_t from, size_t tap) {
    for (size_t channel = 0; channel < channels; ++channel) {
      const size_t at = to * channels + channel;
      const size_t element = from * channels + channel;
      const size_t entry = tap * channels + channel;
      if (inImages[at] >= 0 && !(sum(element, entry) > sum(inImages[at], inFilter[at]))) continue;
      inImages[at] = element;
      inFilter[at] = entry;
    }
  });
}

}  // namespace

void dilate(const Context& context, const Window& window, const Tensor& out, const Tensor& images,
            const Tensor& filter) {
  (images.dtype == DType::Float32 ? dilateAs<float> : dilateAs<double>)(context, window, out, images, filter);
}

void locateDilation(const Context& context, const Window& window, int64_t* inImages, int64_t* inFilter,
                    const Tensor& images, const Tensor& filter) {
  for (int64_t* positions : {inImages, inFilter}) std::fill_n(positions, window.outputPixels() * images.shape[3], -1);
  (images.dtype == DType::Float32 ? locateAs<float> : locateAs<double>)(context, window, inImages, inFilter, images,
                                                                        filter);
}

}  // namespace tensorcast
