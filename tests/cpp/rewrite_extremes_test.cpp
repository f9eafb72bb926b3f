// A loaded model's rewrites, given tails, huge values, infinities and NaN.

#include <cmath>

#include "support/network.h"

namespace tensorcast::test {
namespace {

Tensor filled(const Shape& shape, double value) {
  return tensorOf(Float32, shape, std::vector<double>(shape.elements(), value));
}

TEST_CASE_METHOD(Network, "a GELU keeps its tail", "[optimize]") {
  std::vector<double> values{INFINITY, -INFINITY, NAN, 0, 3e38, -3e38, 1e-30, -1e-30, -40};
  for (int i = -12800; i < 12800; ++i) values.push_back(i / 1000.0);
  const Both x = feed(tensorOf(Float32, {values.size(), 1}, values));
  const auto gelu = [&](const Both& of) {
    const Both gate = apply("erfc", {apply("multiply", {apply("negative", {of}), number(0.7071067811865476)})});
    return apply("multiply", {apply("multiply", {number(0.5), of}), gate});
  };
  checkEach(gelu(x), 1, 8);
  checkEach(gelu(apply("matmul", {x, constant(filled({1, 3}, 1))})), 1, 8);
}

TEST_CASE("Winograd's squares give way beside a huge value", "[optimize]") {
  for (const float huge : {-1e9F, 1e7F, 3e38F, INFINITY, NAN}) {
    Network n;
    const Tensor image = uniformSamples(Float32, {1, 9, 8, 16}, 1, 2);
    image.data<float>()[(4 * 8 + 3) * 16 + 5] = image.data<float>()[7] = huge;
    const Tensor filter = uniformSamples(Float32, {3, 3, 16, 24}, 0.5, 1);
    // An infinity is not to be multiplied by zero.
    for (size_t i = 0; std::isfinite(huge) && i < filter.size(); ++i) filter.data<float>()[i] *= noise(1, i) % 2;
    n.checkEach(n.apply("conv2d", {n.feed(image), n.constant(filter)}, {{"padding", 1}}), 1, 64);
  }
}

TEST_CASE_METHOD(Network, "Winograd's squares give way where a huge weight meets padding", "[optimize]") {
  const Tensor filter = uniformSamples(Float32, {3, 3, 16, 16}, 0.5, 1);
  filter.data<float>()[3] = 1e9;
  const Both x = feed(uniformSamples(Float32, {1, 8, 8, 16}, 1, 2));
  checkEach(apply("conv2d", {x, constant(filter)}, {{"padding", 1}}), 1, 64);
}

TEST_CASE_METHOD(Network, "a huge bias swallows no products", "[optimize]") {
  const auto biased = [&](const Both& sums) { return apply("add", {sums, number(1e5)}); };
  for (const int columns : {1, 9}) {
    checkEach(biased(apply("matmul", {feed(filled({5, 2048}, 0.5)), constant(filled({2048, columns}, 0.003))})), 1, 1);
  }
  const Both image = feed(filled({1, 9, 12, 8}, 0.5));
  checkEach(biased(apply("conv2d", {image, constant(filled({5, 5, 8, 1}, 0.005))}, {{"depthwise", 1}})), 1, 1);
}

TEST_CASE_METHOD(Network, "constants are not combined where the order matters", "[optimize]") {
  const auto layer = [&](double x, double weight) {
    return apply("conv2d", {feed(filled({1, 1, 1, 4}, x)), constant(filled({1, 1, 4, 4}, weight / 4))});
  };
  const Both centred = apply("subtract", {layer(8388609, 1), number(8388608)});
  checkEach(apply("multiply", {centred, number(0.1)}), 2, 0);
  checkEach(apply("add", {centred, number(0.25)}), 2, 0);
  checkEach(apply("add", {apply("add", {layer(1e8, 1), feed(filled({1, 1, 1, 4}, -1e8))}), number(0.25)}), 2, 0);
  checkEach(apply("multiply", {layer(1e30, 1e-30), number(1e-30)}), 1, 0);
  checkEach(apply("multiply", {apply("multiply", {layer(1e-30, 1), number(1e30)}), number(1e30)}), 2, 2);
}

TEST_CASE_METHOD(Network, "a layer's activations pass on huge values, infinities and NaN", "[optimize]") {
  const Both x = feed(tensorOf(Float32, {7, 1}, {3e38, -3e38, INFINITY, -INFINITY, NAN, -2.9999, 1e-30}));
  const Both sums = apply("matmul", {x, constant(filled({1, 5}, 1))});
  checkEach(apply("relu", {sums}), 1, 0);
  checkEach(apply("minimum", {apply("maximum", {sums, number(-1)}), number(1)}), 1, 0);
  checkEach(perChannel("leakyRelu", sums), 1, 0);
  const Both gate = apply("divide", {apply("relu6", {apply("add", {sums, number(3)})}), number(6)});
  checkEach(apply("multiply", {sums, gate}), 1, 2);
}

}  // namespace
}  // namespace tensorcast::test
