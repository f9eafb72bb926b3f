#include <cmath>

#include "support/harness.h"

namespace tensorcast::test {
namespace {

Tensor crop(const Tensor& images, const std::vector<double>& box, int64_t owner, const std::vector<int64_t>& size,
            const Settings& settings = {}) {
  return run("cropAndResize", {images, tensorOf(Float32, {1, 4}, box), listOf({owner}, Int32), listOf(size)}, settings);
}

TEST_CASE("cropAndResize reproduces a plane at any number of channels", "[boxes]") {
  for (int64_t channels = 1; channels <= 9; ++channels) {
    const auto plane = [&](size_t i, size_t side, double step, double base) {
      const size_t pixel = i / channels, row = pixel / side;
      return real(base + 16 * step * row + 4 * step * (pixel % side) + static_cast<double>(i % channels));
    };
    const size_t first = 9 * channels;
    const Tensor images =
        tabulate(UInt8, {2, 3, 3, channels}, [&](size_t i) { return plane(i % first, 3, 1, i < first ? 0 : 100); });
    requireEqual(crop(images, {0, 0, 1, 1}, 1, {5, 5}),
                 tabulate(Float32, {1, 5, 5, channels}, [&](size_t i) { return plane(i, 5, 0.5, 100); }));
  }
}

TEST_CASE("cropAndResize flips, extrapolates, and takes the nearest pixel", "[boxes]") {
  const Tensor image = tensorOf(Float32, {1, 2, 2, 1}, {1, 2, 3, 4});
  requireEqual(crop(image, {1, 1, 0, 0}, 0, {2, 2}), tensorOf(Float32, {1, 2, 2, 1}, {4, 3, 2, 1}));
  requireEqual(crop(image, {0, 0, 1, 1}, 0, {1, 1}), tensorOf(Float32, {1, 1, 1, 1}, {2.5}));
  requireEqual(crop(image, {0, -0.5, 0, 1}, 0, {1, 4}, {{"method", 1}, {"extrapolationValue", 9}}),
               tensorOf(Float32, {1, 1, 4, 1}, {9, 1, 2, 2}));
  requireRefusal(ErrorCode::InvalidValue, "image 1", [&] { crop(image, {0, 0, 1, 1}, 1, {2, 2}); });
  requireRefusal(ErrorCode::InvalidValue, "NaN", [&] { crop(image, {0, NAN, 1, 1}, 0, {2, 2}); });
  requireRefusal(ErrorCode::InvalidShape, "cropSize", [&] { crop(image, {0, 0, 1, 1}, 0, {0, 2}); });
}

Tensors suppressed(const Tensor& boxes, const Tensor& scores, int64_t most, double overlap, double sigma = 0,
                   const Settings& settings = {}) {
  const Tensors inputs{
      boxes, scores, integer(most), scalarOf(Float32, overlap), scalarOf(Float32, 0.1), scalarOf(Float32, sigma)};
  return runAll("nonMaxSuppression", inputs, settings);
}

TEST_CASE("nonMaxSuppression keeps the best of each cluster, and the earlier of a tie", "[boxes]") {
  // Eleven pairs, with the second of each given by its other two corners.
  const Tensor boxes = tabulate(Float32, {22, 4}, [](size_t i) {
    const double corners[] = {0, 0, 1, 1, 1, 0.1, 0, 1.1};
    const size_t pair = i / 8;
    return real(corners[i % 8] + 5.0 * pair);
  });
  const Tensor scores = tabulate(Float32, {22}, [](size_t i) { return real(i == 7 ? 0.9 : 0.5 * double(i < 20)); });
  requireEqual(suppressed(boxes, scores, 99, 0.5)[0], listOf({7, 0, 2, 4, 8, 10, 12, 14, 16, 18}, Int32));
  requireEqual(suppressed(boxes, scores, 3, 0.9)[0], listOf({7, 0, 1}, Int32));
  const Tensors padded = suppressed(boxes, scores, 12, 0.5, 0, {{"padded", 1}});
  requireEqual(padded[0], listOf({7, 0, 2, 4, 8, 10, 12, 14, 16, 18, 0, 0}, Int32));
  requireEqual(padded[2], integer(10));
  requireRefusal(ErrorCode::InvalidArgument, "from 0 to 1", [&] { suppressed(boxes, scores, 3, 1.5); });
  requireRefusal(ErrorCode::InvalidShape, "[n, 4]", [&] { suppressed(boxes, window(scores, 0, 5), 3, 0.5); });
}

TEST_CASE("soft suppression lowers a score by a Gaussian of the overlap", "[boxes]") {
  const Tensor boxes = tensorOf(Float32, {3, 4}, {0, 0, 2, 2, 0, 0, 1, 2, 5, 5, 6, 6});
  const Tensors chosen = suppressed(boxes, tensorOf(Float32, {3}, {1, 0.75, 0.625}), 3, 0.3, 0.5);
  requireEqual(chosen[0], listOf({0, 2, 1}, Int32));
  requireEqual(chosen[1], tensorOf(Float32, {3}, {1, 0.625, 0.75 * std::exp(-0.25)}), 2);
}

}  // namespace
}  // namespace tensorcast::test
