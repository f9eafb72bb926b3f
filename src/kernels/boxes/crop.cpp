#include "kernels/boxes/crop.h"

#include <algorithm>
#include <cmath>

#include "numeric/simd.h"

namespace tensorcast {
namespace {

/// The two pixels on either side of a sample along one axis, and the second one's share.
struct Tap {
  bool inside;
  size_t before, after;
  float share;
};

/// Where a box's samples fall along one axis. The steps are TensorFlow's, since a rounding decides which pixel is the
/// nearest, and whether the last sample is inside.
class Axis {
 public:
  Axis(float from, float to, int32_t pixels, int32_t samples, bool nearest)
      : edge_(static_cast<float>(pixels - 1)),
        start_(samples > 1 ? from * edge_ : static_cast<float>(0.5 * (from + to) * edge_)),
        step_(samples > 1 ? (to - from) * edge_ / static_cast<float>(samples - 1) : 0),
        lastPixel_(pixels - 1),
        nearest_(nearest) {}

  TC_INLINE Tap at(size_t sample) const {
    float position = start_ + static_cast<float>(static_cast<int32_t>(sample)) * step_;
    if (!(position >= 0 && position <= edge_)) return {};
    if (nearest_) position = std::floor(position) + (position - std::floor(position) >= 0.5F ? 1.0F : 0.0F);
    const auto pixel = [&](float whole) { return std::min(static_cast<size_t>(whole), lastPixel_); };
    return {true, pixel(std::floor(position)), pixel(std::ceil(position)), position - std::floor(position)};
  }

 private:
  float edge_, start_, step_;
  size_t lastPixel_;
  bool nearest_;
};

struct Corners {
  const float *topLeft, *topRight, *bottomLeft, *bottomRight;

  template <class Read>
  TC_INLINE auto blend(Read read, float across, float down) const {
    const auto top = read(topLeft) + (read(topRight) - read(topLeft)) * across;
    const auto bottom = read(bottomLeft) + (read(bottomRight) - read(bottomLeft)) * across;
    return top + (bottom - top) * down;
  }
};

}  // namespace

void cropAndResize(const Context& context, const Tensor& crops, const Tensor& images, const float* boxes,
                   const int32_t* owners, CropSampling sampling) {
  constexpr size_t kValuesPerTask = 16384;
  const size_t height = crops.shape[1], width = crops.shape[2], channels = crops.shape[3];
  const size_t imageRow = images.shape.product(2, 4), imageSize = images.shape.product(1, 4);
  const float* const imagesEnd = images.data<float>() + images.size();
  const auto cropRow = [&](size_t row) {
    const float* box = boxes + row / height * 4;
    const Tap y = Axis(box[0], box[2], images.shape[1], height, sampling.nearest).at(row % height);
    const Axis across(box[1], box[3], images.shape[2], width, sampling.nearest);
    const float* image = images.data<float>() + owners[row / height] * imageSize;
    const float *top = image + y.before * imageRow, *bottom = image + y.after * imageRow;
    float* out = crops.data<float>() + row * width * channels;
    const float* const rowEnd = out + width * channels;
    for (size_t column = 0; column < width; ++column, out += channels) {
      const Tap x = across.at(column);
      const Corners corners{top + x.before * channels, top + x.after * channels, bottom + x.before * channels,
                            bottom + x.after * channels};
      if (!y.inside || !x.inside || sampling.nearest) {
        for (size_t c = 0; c < channels; ++c) out[c] = y.inside && x.inside ? corners.topLeft[c] : sampling.outside;
        continue;
      }
      // A vector may spill into the next pixel, which is written later.
      const size_t room = std::min(rowEnd - out, imagesEnd - corners.bottomRight);
      size_t c = 0;
      for (; c < channels && c + 4 <= room; c += 4) {
        simd::store(out + c, corners.blend([=](const float* at) { return simd::load(at + c); }, x.share, y.share));
      }
      for (; c < channels; ++c) out[c] = corners.blend([=](const float* at) { return at[c]; }, x.share, y.share);
    }
  };
  context.parallelFor(crops.shape[0] * height, kValuesPerTask / (width * channels) + 1,
                      [&](size_t begin, size_t end, size_t) {
                        for (size_t row = begin; row < end; ++row) cropRow(row);
                      });
}

}  // namespace tensorcast
