#include <cmath>

#include "support/harness.h"

namespace tensorcast::test {
namespace {

struct Grid {
  int method;
  bool alignCorners, halfPixelCenters;

  Settings settings() const {
    return {{"method", 1.0 * method},
            {"alignCorners", alignCorners ? 1.0 : 0.0},
            {"halfPixelCenters", halfPixelCenters ? 1.0 : 0.0}};
  }

  double kernel(double distance) const {
    const double x = std::abs(distance);
    if (method == 1) return std::max(0.0, 1 - x);
    const double a = halfPixelCenters ? -0.5 : -0.75;
    if (x <= 1) return (a + 2) * x * x * x - (a + 3) * x * x + 1;
    return x < 2 ? a * (x - 1) * (x - 2) * (x - 2) : 0;
  }

  /// The weight of each input position in each output position, as [out, in].
  std::vector<double> weights(int in, int out) const {
    const double scale = alignCorners && out > 1 ? (in - 1.0) / (out - 1) : 1.0 * in / out;
    std::vector<double> all(static_cast<size_t>(in) * out);
    for (int o = 0; o < out; ++o) {
      double* row = &all[static_cast<size_t>(o) * in];
      const double half = halfPixelCenters ? 0.5 : 0;
      double center = (o + half) * scale - half;
      if (method == 0) {
        row[std::min(in - 1, static_cast<int>(center + half + (alignCorners ? 0.5 : 0)))] = 1;
        continue;
      }
      if (method == 2) center = std::round(center * 1024) / 1024;
      double total = 0;
      for (int i = -3; i < in + 3; ++i) {
        if (method == 2 && halfPixelCenters && (i < 0 || i >= in)) continue;
        row[std::clamp(i, 0, in - 1)] += kernel(center - i);
        total += kernel(center - i);
      }
      for (int i = 0; i < in; ++i) row[i] /= total;
    }
    return all;
  }
};

void requireClose(const Tensor& actual, const std::vector<double>& expected) {
  REQUIRE(actual.size() == expected.size());
  double worst = 0;
  for (size_t i = 0; i < expected.size(); ++i) worst = std::max(worst, std::abs(read(actual, i).real - expected[i]));
  REQUIRE(worst < 1e-4);
}

void requireResizing(const Grid& grid, int height, int width, int channels) {
  CAPTURE(grid.method, grid.alignCorners, grid.halfPixelCenters, height, width, channels);
  constexpr int kHeight = 3;
  constexpr int kWidth = 7;
  const Tensor input = uniformSamples(Float32, {2, kHeight, kWidth, channels}, -1, 1);
  const Tensor gradient = uniformSamples(Float32, {2, height, width, channels}, -1, 1, 1);
  const std::vector<double> down = grid.weights(kHeight, height), across = grid.weights(kWidth, width);
  std::vector<double> forward(gradient.size()), backward(input.size());
  for (size_t o = 0; o < forward.size(); ++o) {
    const size_t pixel = o / channels;
    for (int source = 0; source < kHeight * kWidth; ++source) {
      const double weight =
          down[pixel / width % height * kHeight + source / kWidth] * across[pixel % width * kWidth + source % kWidth];
      const size_t i = (pixel / width / height * kHeight * kWidth + source) * channels + o % channels;
      forward[o] += weight * input.data<float>()[i];
      backward[i] += weight * gradient.data<float>()[o];
    }
  }
  requireClose(run("resize", {input, listOf({height, width})}, grid.settings()), forward);
  for (const DType dtype : {Float32, Float64}) {
    const Tensors inputs{run("cast", {gradient}, {}, dtype), listOf({2, kHeight, kWidth, channels})};
    requireClose(run("resize.gradient", inputs, grid.settings()), backward);
  }
}

TEST_CASE("each way to resize, and its gradient, follows its weights", "[layers]") {
  for (const int method : {0, 1, 2}) {
    for (const Grid& grid : {Grid{method, false, false}, Grid{method, true, false}, Grid{method, false, true}}) {
      for (const int channels : {1, 3, 4, 9}) {
        requireResizing(grid, 1, 2, channels);
        requireResizing(grid, 8, 16, channels);
        requireResizing(grid, 3, 4, channels);
      }
    }
  }
}

TEST_CASE("the nearest pixel keeps its dtype and its bits", "[layers]") {
  for (const DType dtype : {UInt8, Float16, Int64}) {
    const Tensor pixel = exactSamples(dtype, {1, 1, 1, 3});
    requireEqual(run("resizeNearest", {pixel, listOf({2, 5})}), run("broadcastTo", {pixel, listOf({1, 2, 5, 3})}));
  }
  requireRefusal(ErrorCode::InvalidArgument, "the size must be from 1",
                 [] { run("resizeNearest", {exactSamples(Float32, {1, 1, 1, 3}), listOf({0, 5})}); });
}

TEST_CASE("sumNeighbors sums the channels within its radius", "[layers]") {
  for (const int length : {1, 4, 9, 21}) {
    for (const int radius : {0, 2, 50}) {
      const Tensor x = exactSamples(Float32, {1, 1, 2, length});
      std::vector<double> sums(x.size());
      for (int i = 0; i < 2 * length; ++i) {
        for (int j = 0; j < 2 * length; ++j) {
          if (i / length == j / length && std::abs(i - j) <= radius) sums[i] += x.data<float>()[j];
        }
      }
      requireEqual(run("sumNeighbors", {x}, {{"radius", 1.0 * radius}}), tensorOf(Float32, x.shape, sums), 0);
    }
  }
}

}  // namespace
}  // namespace tensorcast::test
