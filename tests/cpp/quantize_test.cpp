#include <cmath>

#include "support/harness.h"
#include "support/indexing.h"
#include "support/words.h"

namespace tensorcast::test {
namespace {

constexpr int kNoAxis = -1;

struct Layout {
  Shape shape;
  int axis = kNoAxis;
  int64_t blockSize = 0;

  Settings settings(Settings all = {}) const {
    if (axis != kNoAxis) all.emplace_back("axis", axis);
    all.emplace_back("blockSize", blockSize);
    return all;
  }

  Shape scaleShape() const {
    if (axis == kNoAxis) return {};
    if (blockSize == 0) return {shape[axis]};
    Shape blocks = shape;
    blocks.set(axis, (shape[axis] + blockSize - 1) / blockSize);
    return blocks;
  }

  /// The index of the scale of each element.
  std::vector<size_t> groups() const {
    std::vector<size_t> all(shape.elements());
    for (size_t i = 0; axis != kNoAxis && i < all.size(); ++i) {
      Position position = positionOf(i, shape);
      if (blockSize > 0) position.set(axis, position[axis] / blockSize);
      all[i] = blockSize > 0 ? indexOf(position, scaleShape()) : position[axis];
    }
    return all;
  }
};

std::vector<Layout> layouts() {
  return {{{}},
          {{15}},
          {{16}},
          {{67}},
          {{4099}},
          {{5, 19}, 0},
          {{5, 19}, 1},
          {{300, 3}, 0},
          {{300, 3}, 1},
          {{3, 1100}, 0},
          {{3, 1100}, 1},
          {{20, 64}, 0},
          {{20, 64}, 1},
          {{3, 4, 17}, 1},
          {{3, 70}, 1, 32},
          {{30, 128}, 1, 32},
          {{4, 48}, 1, 16},
          {{2500}, 0, 7},
          {{9}, 0, 1},
          {{3, 5}, 1, 8},
          {{7, 18}, 0, 3},
          {{2, 5, 3}, 1, 2},
          {{70, 37}, 0, 32},
          {{2, 1500}, 1, 1024}};
}

float singleAt(const Tensor& tensor, size_t index) { return static_cast<float>(read(tensor, index).real); }

/// The scale, and the zero point unless it is symmetric.
Tensors parametersByRule(const Tensor& x, DType to, const Layout& layout, bool symmetric) {
  const std::vector<size_t> groups = layout.groups();
  std::vector<float> lows(layout.scaleShape().elements());
  std::vector<float> highs = lows;
  for (size_t i = 0; i < groups.size(); ++i) {
    lows[groups[i]] = std::min(lows[groups[i]], singleAt(x, i));
    highs[groups[i]] = std::max(highs[groups[i]], singleAt(x, i));
  }
  const auto least = static_cast<float>(lowest(to));
  const auto most = isInteger(to) ? static_cast<float>(highest(to)) : static_cast<float>(largest(to));
  const Tensor scale = tabulate(Float32, layout.scaleShape(), [&](size_t i) {
    if (lows[i] == highs[i]) return real(1);
    return real(symmetric ? std::max(highs[i], -lows[i]) / most : (highs[i] - lows[i]) / (most - least));
  });
  if (symmetric) return {scale};
  return {scale, tabulate(to, scale.shape,
                          [&](size_t i) { return real(std::nearbyint(least - lows[i] / singleAt(scale, i))); })};
}

void requireRoundTrip(const Tensor& x, DType to, const Layout& layout, bool symmetric) {
  INFO(text(x.dtype) << " to " << text(to) << ", axis " << layout.axis << ", blocks of " << layout.blockSize);
  const Tensors parameters = parametersByRule(x, to, layout, symmetric);
  const Tensor range = run("quantize.range", {x}, layout.settings(), to);
  requireEqual(run("quantize.scale", {range}, {{"symmetric", symmetric ? 1.0 : 0.0}}, to), parameters[0]);
  if (!symmetric) requireEqual(run("quantize.zeroPoint", {range}, {}, to), parameters[1]);

  constexpr int64_t kOffset = 5;
  const Settings attributes = layout.settings({{"offset", kOffset}, {"hasZeroPoint", symmetric ? 0.0 : 1.0}});
  const std::vector<size_t> groups = layout.groups();
  const auto scale = [&](size_t i) { return singleAt(parameters[0], groups[i]); };
  const auto zeroPoint = [&](size_t i) { return symmetric ? 0 : singleAt(parameters[1], groups[i]); };
  const auto quantized = [&](const std::function<double(double, size_t)>& round) {
    return tabulate(to, x.shape, [&](size_t i) {
      const double rounded = round(singleAt(x, i) / scale(i), i);
      return real(isInteger(to) ? rounded + zeroPoint(i) : std::clamp(rounded, -largest(to), largest(to)));
    });
  };

  Tensors inputs = parameters;
  inputs.insert(inputs.begin(), x);
  const Tensor nearest =
      quantized([to](double value, size_t) { return isInteger(to) ? std::nearbyint(value) : value; });
  requireEqual(run("quantize", inputs, attributes, to), nearest, {}, {x});

  inputs.push_back(listOf({8, 9}));
  const RandomStream stream = RandomStream::fromSeed(Algorithm::Philox, 8, 9);
  requireEqual(run("quantize", inputs, attributes, to), quantized([&](double value, size_t i) {
                 return roundedStochastically(value, to, thresholdOf(stream, i + kOffset, false));
               }),
               {}, {x});

  inputs.pop_back();
  inputs[0] = nearest;
  requireEqual(run("dequantize", inputs, attributes, x.dtype), tabulate(x.dtype, x.shape, [&](size_t i) {
                 return real((singleAt(nearest, i) - zeroPoint(i)) * scale(i));
               }));
}

TEST_CASE("quantize and dequantize follow the scalar rule in every layout", "[quantize]") {
  for (const Layout& layout : layouts()) {
    const std::vector<size_t> groups = layout.groups();
    const Tensor unit = uniformSamples(Float64, layout.shape, -1, 1);
    for (const DType from : each(kFloats)) {
      // Neighbouring groups differ in size, and some are all zero.
      const Tensor x =
          tabulate(from, layout.shape, [&](size_t i) { return real(read(unit, i).real * ((groups[i] + 3) % 7)); });
      for (const DType to : each(from == Float32 ? op("quantize").targets : DTypeSet{Int8, UInt4, Float8E4M3FN})) {
        if (info(to).kind != Kind::UInt) requireRoundTrip(x, to, layout, true);
        if (isInteger(to)) requireRoundTrip(x, to, layout, false);
      }
    }
  }
}

TEST_CASE("a given scale leaves ties to even and saturates", "[quantize]") {
  const Tensor x = tensorOf(Float32, {8}, {0.25, 0.75, 1.25, -0.25, -0.75, 63.75, 1e30, -1e30});
  requireEqual(run("quantize", {x, scalarOf(Float32, 0.5)}, {{"scaleWasGiven", 1}}, Int8),
               listOf({0, 2, 2, 0, -2, 127, 127, -128}, Int8));
}

TEST_CASE("a value that is not finite is refused with its position", "[quantize]") {
  for (const Layout& layout : layouts()) {
    for (const double value : {std::nan(""), HUGE_VAL, -HUGE_VAL}) {
      const Tensor x = uniformSamples(Float32, layout.shape, -1, 1);
      for (const size_t index : {x.size() - 1, x.size() / 2, size_t{0}}) {
        const Tensor spoilt{Float32, x.shape, window(x, 0, x.size()).buffer};
        write(spoilt, index, real(value));
        requireRefusal(ErrorCode::InvalidValue, "flat index " + std::to_string(index) + ")",
                       [&] { run("quantize.range", {spoilt}, layout.settings(), Int8); });
      }
    }
  }
}

TEST_CASE("compare sums the error over the finite pairs", "[quantize]") {
  for (const DType dtype : {BFloat16, Float32, Float64}) {
    for (const int64_t length : awkwardLengths()) {
      const Tensor reference = exactSamples(dtype, {length}, 1);
      const Tensor other = exactSamples(Float16, {length}, 2);
      if (length > 2) write(other, length - 2, real(NAN));
      double largestError = 0;
      double sum = 0;
      double squares = 0;
      double signal = 0;
      for (size_t i = 0; i < reference.size(); ++i) {
        const double error = read(other, i).real - read(reference, i).real;
        if (std::isnan(error)) continue;
        largestError = std::max(largestError, std::abs(error));
        sum += error;
        squares += error * error;
        signal += read(reference, i).real * read(reference, i).real;
      }
      requireEqual(run("compare", {reference, other}),
                   tensorOf(Float64, {5}, {length > 2 ? 1.0 : 0.0, largestError, sum, squares, signal}), 0);
    }
  }
}

}  // namespace
}  // namespace tensorcast::test
