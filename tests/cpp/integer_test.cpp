#include <algorithm>
#include <cmath>

#include "kernels/integer/byte_dot.h"
#include "kernels/integer/byte_tiles.h"
#include "support/harness.h"

namespace tensorcast::test {
namespace {

int64_t code(const Tensor& tensor, size_t index) { return static_cast<int64_t>(read(tensor, index).whole); }

Tensor filled(DType dtype, const Shape& shape, Integer value) {
  return tabulate(dtype, shape, [&](size_t) { return whole(value); });
}

Number clamped(DType dtype, double value) {
  return whole(std::clamp<Integer>(static_cast<int64_t>(value), lowest(dtype), highest(dtype)));
}

/// A zero point away from the middle, for the dtypes that have one.
double zeroPointOf(DType dtype) {
  if (dtype == Int16) return 0;
  return dtype == UInt8 ? 117 : -21;
}

constexpr DType kFilterTypes[] = {Int8, UInt8, Int4};

struct Layer {
  /// The filter is [outputs, height, width, depth].
  Tensor x, filter;
  double zeroPoint = 0, filterZeroPoint = 0;
  int64_t stride = 1, dilation = 1, padding = 0;
  /// The size of the sums that fill the output's range.
  double largest = 0;

  int64_t groups() const { return x.shape[3] / filter.shape[3]; }
  int64_t outputSize(int axis) const {
    return (x.shape[axis] + 2 * padding - (filter.shape[axis] - 1) * dilation - 1) / stride + 1;
  }

  int64_t sumAt(int64_t image, int64_t y, int64_t column, int64_t output) const {
    const int64_t depth = filter.shape[3];
    const int64_t firstChannel = output / (filter.shape[0] / groups()) * depth;
    int64_t sum = 0;
    for (int64_t tap = 0; tap < int64_t{filter.shape[1]} * filter.shape[2]; ++tap) {
      const int64_t top = y * stride - padding + tap / filter.shape[2] * dilation;
      const int64_t left = column * stride - padding + tap % filter.shape[2] * dilation;
      if (top < 0 || top >= x.shape[1] || left < 0 || left >= x.shape[2]) continue;
      for (int64_t k = 0; k < depth; ++k) {
        const int64_t input = code(x, ((image * x.shape[1] + top) * x.shape[2] + left) * x.shape[3] + firstChannel + k);
        const int64_t weight = code(filter, (output * filter.shape[1] * filter.shape[2] + tap) * depth + k);
        sum += (input - static_cast<int64_t>(zeroPoint)) * (weight - static_cast<int64_t>(filterZeroPoint));
      }
    }
    return sum;
  }

  Tensor packed(bool depthwise) const {
    if (!depthwise) return run("quantized.packFilter", {filter}, {{"groups", 1.0 * groups()}});
    const size_t outputs = filter.shape[0];
    const Tensor taps = tabulate(filter.dtype, {filter.shape[1], filter.shape[2], filter.shape[0]}, [&](size_t i) {
      return read(filter, i % outputs * (filter.size() / outputs) + i / outputs);
    });
    return run("quantized.packDepthwise", {taps}, {{"filterZeroPoint", filterZeroPoint}});
  }

  void require(bool depthwise = false) const {
    const int64_t outputs = filter.shape[0];
    const double typical = std::sqrt(filter.size() / outputs) * static_cast<double>(highest(filter.dtype));
    const double scale = largest == 0 ? 1 / typical : static_cast<double>(highest(x.dtype)) / 4 / largest;
    const Tensor multipliers = uniformSamples(Float32, {outputs}, scale / 2, scale);
    const Tensor bias = uniformSamples(x.dtype == Int16 ? Int64 : Int32, {outputs}, -5000, 5000);
    const Shape shape{x.shape[0], outputSize(1), outputSize(2), outputs};
    const Tensor expected = tabulate(x.dtype, shape, [&](size_t i) {
      const int64_t pixel = i / outputs;
      const int64_t sum =
          sumAt(pixel / shape[2] / shape[1], pixel / shape[2] % shape[1], pixel % shape[2], i % outputs);
      const float steps = static_cast<float>(sum + code(bias, i % outputs)) * multipliers.data<float>()[i % outputs];
      return clamped(x.dtype, std::nearbyint(steps) + zeroPointOf(x.dtype));
    });
    const Settings settings{
        {"filterShape", {1.0 * filter.shape[1], 1.0 * filter.shape[2], 1.0 * filter.shape[3], 1.0 * outputs}},
        {"filterType", static_cast<double>(std::ranges::find(kFilterTypes, filter.dtype) - kFilterTypes)},
        {"filterZeroPoint", filterZeroPoint},
        {"inputZeroPoints", zeroPoint},
        {"zeroPoint", zeroPointOf(x.dtype)},
        {"strides", std::vector<double>(2, stride)},
        {"dilations", std::vector<double>(2, dilation)},
        {"padding", 2},
        {"explicitPadding", std::vector<double>(4, padding)}};
    INFO(text(x.dtype) << text(x.shape) << " by " << text(filter.dtype) << text(filter.shape) << ", stride " << stride
                       << ", dilation " << dilation << ", padding " << padding);
    requireEqual(run(depthwise ? "quantized.depthwise" : "quantized.conv2d", {x, packed(depthwise), multipliers, bias},
                     settings),
                 expected);
  }
};

constexpr std::pair<DType, DType> kPairings[] = {{Int8, Int8}, {UInt8, UInt8}, {Int16, Int8}, {Int8, Int4}};

Layer layerOf(std::pair<DType, DType> dtypes, const Shape& input, const Shape& filter) {
  return {exactSamples(dtypes.first, input, 1), exactSamples(dtypes.second, filter, 2), zeroPointOf(dtypes.first),
          dtypes.second == UInt8 ? 140.0 : 0.0};
}

/// What an engine may do with a sum of two products of bytes, in the relaxed dot product.
enum class Pairs : uint8_t { Exact, Saturate, Wrap };

template <class Input, Pairs kPairs>
void multiplyAsEngine(const ByteProduct& product) {
  multiplyByteTiles(product, [](simd::Vec<int8_t> weights, simd::Vec<Input> inputs, simd::U32 sums) {
    for (size_t i = 0; i < simd::kLanes<int8_t>; i += 2) {
      int32_t pair = weights[i] * inputs[i] + weights[i + 1] * inputs[i + 1];
      if (kPairs == Pairs::Saturate) pair = std::clamp<int32_t>(pair, INT16_MIN, INT16_MAX);
      sums[i / 4] += kPairs == Pairs::Wrap ? static_cast<int16_t>(pair) : pair;
    }
    return sums;
  });
}

/// Stands in for the relaxed kernel while it lives.
class Engine {
 public:
  explicit Engine(decltype(multiplyBytes) kernel) : own_(std::exchange(multiplyBytes, kernel)) {}
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() { multiplyBytes = own_; }

 private:
  decltype(multiplyBytes) own_;
};

/// Runs a test case three times: with no dot product of bytes, and with each exact one.
Engine eachEngine() {
  return Engine(
      GENERATE(+multiplyBytes, &multiplyAsEngine<int8_t, Pairs::Exact>, &multiplyAsEngine<uint8_t, Pairs::Exact>));
}

TEST_CASE("a dot product of bytes is used only where it is exact") {
  const auto typeWith = [](decltype(multiplyBytes) kernel) {
    const Engine engine(kernel);
    return exactByteType();
  };
  REQUIRE(!exactByteType());
  REQUIRE((typeWith(multiplyAsEngine<int8_t, Pairs::Exact>) == Int8));
  REQUIRE((typeWith(multiplyAsEngine<uint8_t, Pairs::Exact>) == UInt8));
  REQUIRE(!typeWith(multiplyAsEngine<int8_t, Pairs::Saturate>));
  REQUIRE(!typeWith(multiplyAsEngine<uint8_t, Pairs::Saturate>));
  REQUIRE(!typeWith(multiplyAsEngine<int8_t, Pairs::Wrap>));
  REQUIRE(!typeWith(multiplyAsEngine<uint8_t, Pairs::Wrap>));
}

TEST_CASE("integer products are exact at every tail of the rows, the depth and the columns") {
  const Engine engine = eachEngine();
  for (const auto& dtypes : kPairings) {
    for (const int64_t rows : {1, 2, 3, 4, 5, 8, 9, 10, 11, 63, 65})
      layerOf(dtypes, {1, 1, rows, 6}, {9, 1, 1, 6}).require();
    for (const int64_t depth : {1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 33, 255, 256, 257, 515}) {
      layerOf(dtypes, {1, 1, 9, depth}, {3, 1, 1, depth}).require();
    }
    for (const int64_t columns : {1, 4, 7, 8, 9, 31, 32, 33, 63, 64, 65, 137}) {
      layerOf(dtypes, {1, 1, 9, 5}, {columns, 1, 1, 5}).require();
    }
    layerOf(dtypes, {1, 1, 1, 300}, {75, 1, 1, 300}).require();
    for (const int64_t depth : {1, 2, 3}) layerOf(dtypes, {1, 1, 70, 2 * depth}, {6, 1, 1, depth}).require();
  }
}

TEST_CASE("integer convolutions place every window") {
  const Engine engine = eachEngine();
  for (const auto& dtypes : kPairings) {
    for (const int64_t taps : {1, 2, 3, 5}) {
      for (const auto& [stride, dilation, padding] :
           {std::tuple{1, 1, 1}, {2, 1, 0}, {2, 1, 2}, {3, 1, 1}, {1, 2, 3}, {2, 3, 7}, {1, 9, 18}}) {
        const auto require = [&](int64_t channels, int64_t depth, int64_t outputs, bool depthwise) {
          Layer layer = layerOf(dtypes, {2, 5, 6, channels}, {outputs, taps, taps, depth});
          std::tie(layer.stride, layer.dilation, layer.padding) = std::tie(stride, dilation, padding);
          if (layer.outputSize(1) < 20) layer.require(depthwise);
        };
        require(3, 3, 2, false);
        require(6, 2, 3, false);
        require(9, 1, 9, true);
      }
    }
  }
}

TEST_CASE("integer depthwise layers are exact at every tail of the channels and the width") {
  for (const auto& dtypes : kPairings) {
    for (const int64_t channels : {1, 2, 7, 8, 9, 16, 21})
      layerOf(dtypes, {1, 4, 5, channels}, {channels, 3, 3, 1}).require(true);
    for (const int64_t width : {3, 4, 5, 6, 7, 11, 200}) layerOf(dtypes, {1, 11, width, 2}, {2, 3, 3, 1}).require(true);
    layerOf(dtypes, {2, 4, 4, 5}, {15, 2, 3, 1}).require(true);
  }
}

TEST_CASE("sums of the extreme codes do not overflow") {
  const Engine engine = eachEngine();
  for (const auto& [input, weights] : kPairings) {
    for (const bool lowInput : {false, true}) {
      for (const bool lowWeights : {false, true}) {
        const auto end = [](DType dtype, bool low) { return low ? lowest(dtype) : highest(dtype); };
        const auto require = [&](const Shape& shape, bool depthwise) {
          Layer layer{filled(input, {depthwise ? 1 : 9, shape[1], shape[2], shape[3]}, end(input, lowInput)),
                      filled(weights, shape, end(weights, lowWeights)),
                      input == Int16 ? 0 : static_cast<double>(end(input, !lowInput)),
                      weights == UInt8 ? static_cast<double>(end(weights, !lowWeights)) : 0};
          layer.largest = std::abs(static_cast<double>(layer.sumAt(0, 0, 0, 0)));
          layer.require(depthwise);
        };
        require({1, 1, 1, 600}, false);
        require({1, 1, 1, 40000}, false);
        require({1, 16, 16, 1}, true);
      }
    }
  }
}

TEST_CASE("products of two tensors of codes are exact") {
  const Engine engine = eachEngine();
  for (const DType dtype : {Int8, UInt8, Int16}) {
    for (const bool extreme : {false, true}) {
      constexpr int64_t kDepth = 301;
      const Tensor a = extreme ? filled(dtype, {2, kDepth, 9}, lowest(dtype)) : exactSamples(dtype, {2, kDepth, 9}, 1);
      const Tensor b =
          extreme ? filled(dtype, {2, kDepth, 11}, lowest(dtype)) : exactSamples(dtype, {2, kDepth, 11}, 2);
      const auto zeroPoint = static_cast<int64_t>(zeroPointOf(dtype));
      const auto sumAt = [&](size_t i) {
        int64_t sum = 0;
        for (size_t k = i / 99 * kDepth; k < (i / 99 + 1) * kDepth; ++k) {
          sum += (code(a, k * 9 + i / 11 % 9) - zeroPoint) * (code(b, k * 11 + i % 11) - zeroPoint);
        }
        return sum;
      };
      Settings settings{{"transposeA", 1}, {"inputZeroPoints", std::vector<double>(2, zeroPoint)}};
      requireEqual(run("quantized.matmul", {a, b}, settings, Int32),
                   tabulate(Int32, {2, 9, 11}, [&](size_t i) { return whole(sumAt(i)); }));
      const float factor = 0.5F / kDepth / static_cast<float>(highest(dtype));
      settings.emplace_back("factors", factor);
      requireEqual(run("quantized.matmul", {a, b}, settings, dtype), tabulate(dtype, {2, 9, 11}, [&](size_t i) {
                     return clamped(dtype, std::nearbyint(static_cast<float>(sumAt(i)) * factor));
                   }));
    }
  }
}

/// Requires that each code is within `slack` of the nearest to what steps(index) gives, inside the clamp.
void requireRounded(const Tensor& actual, double zeroPoint, std::pair<double, double> clamp, double slack,
                    const std::function<double(size_t)>& steps) {
  for (size_t i = 0; i < actual.size(); ++i) {
    const double exact = std::clamp(steps(i) + zeroPoint, clamp.first, clamp.second);
    if (std::abs(static_cast<double>(code(actual, i)) - exact) > 0.5 + slack) {
      FAIL(text(actual.dtype) << text(actual.shape) << " has " << code(actual, i) << " at " << i << ", for " << exact);
    }
  }
  SUCCEED();
}

std::pair<double, double> rangeOf(DType dtype) {
  return {static_cast<double>(lowest(dtype)), static_cast<double>(highest(dtype))};
}

TEST_CASE("elementwise ops on codes round to nearest and saturate") {
  for (const DType dtype : {Int8, UInt8, Int16}) {
    for (const int64_t length : {1, 15, 16, 17, 65536}) {
      const Tensor a = window(everyCode(dtype), 0, length);
      const Tensor b = tabulate(dtype, {length}, [&](size_t i) { return whole(lowest(dtype) + i / 256 * 257); });
      const double zero = zeroPointOf(dtype);
      const std::pair clamp{rangeOf(dtype).first + 3, rangeOf(dtype).second - 5};
      for (const auto& [first, second] : {std::pair{0.4, 0.7}, {1.9, -1.3}, {30.0, -29.0}, {0.003, 1e9}}) {
        const Settings settings{{"inputZeroPoints", {zero, zero}},
                                {"factors", {first, second}},
                                {"zeroPoint", zero},
                                {"clamp", {clamp.first, clamp.second}}};
        const auto require = [&](const char* name, double slack, auto steps) {
          requireRounded(run(name, {a, b}, settings), zero, clamp, slack, [&](size_t i) {
            return steps(static_cast<double>(code(a, i)) - zero, static_cast<double>(code(b, i)) - zero);
          });
        };
        require("quantized.add", dtype == Int16 ? 0.13 : 1.0 / 64,
                [&](double x, double y) { return x * first + y * second; });
        require("quantized.multiply", 0.01, [&](double x, double y) { return x * y * first; });
        require("quantized.prelu", 0.01, [&](double x, double y) { return x < 0 ? x * y * second : x * first; });
      }
    }
  }
}

TEST_CASE("codes are rescaled, dequantized and looked up") {
  for (const DType from : {Int8, UInt8, Int16}) {
    const Tensor x = everyCode(from);
    const Settings settings{{"inputZeroPoints", zeroPointOf(from)}, {"factors", 0.75}};
    const auto steps = [&](size_t i) { return (static_cast<double>(code(x, i)) - zeroPointOf(from)) * 0.75; };
    requireEqual(run("quantized.rescale", {x}, settings, Float32),
                 tabulate(Float32, x.shape, [&](size_t i) { return real(steps(i)); }));
    for (const DType to : {Int8, UInt8, Int16}) {
      requireEqual(run("quantized.rescale", {x}, settings, to),
                   tabulate(to, x.shape, [&](size_t i) { return clamped(to, std::nearbyint(steps(i))); }));
    }
    if (from == Int16) continue;
    const Tensor table = exactSamples(from, {256});
    requireEqual(run("quantized.lookUp", {x, table}),
                 tabulate(from, x.shape, [&](size_t i) { return read(table, x.data<uint8_t>()[i]); }));
  }
  requireEqual(
      run("quantized.rescale", {tensorOf(Float32, {7}, {NAN, INFINITY, -INFINITY, 1e30, -1e30, 2.5, -3.5})}, {}, Int8),
      tensorOf(Int8, {7}, {-128, 127, -128, 127, -128, 2, -4}));
}

TEST_CASE("poolings and resizing of codes agree with those of floats") {
  for (const DType dtype : {Int8, UInt8, Int16}) {
    for (const int64_t channels : {1, 7, 8, 19}) {
      const Tensor x = exactSamples(dtype, {2, 5, 7, channels});
      const Tensor floats = castByRule(x, Float32);
      const double zero = zeroPointOf(dtype);
      const Settings settings{
          {"window", {2, 3}}, {"strides", {1, 2}}, {"padding", 1}, {"inputZeroPoints", zero}, {"zeroPoint", zero}};
      const Tensors pooled{floats, listOf({1, 2, 3, 1}), listOf({1, 1, 2, 1})};
      const auto requireNear = [&](const Tensor& actual, const Tensor& exact) {
        REQUIRE(actual.shape == exact.shape);
        requireRounded(actual, 0, rangeOf(dtype), 0.02, [&](size_t i) { return exact.data<float>()[i]; });
      };
      requireEqual(run("quantized.maxPool", {x}, settings),
                   castByRule(run("maxPool", pooled, {{"padding", 1}}), dtype));
      requireNear(run("quantized.avgPool", {x}, settings), run("avgPool", pooled, {{"padding", 1}}));
      requireNear(run("quantized.avgPool", {x}), run("avgPool", {floats, listOf({1, 5, 7, 1}), listOf({1, 1, 1, 1})}));
      requireNear(run("quantized.resize", {x, listOf({9, 4})}, {{"halfPixelCenters", 1}}),
                  run("resize", {floats, listOf({9, 4})}, {{"method", 1}, {"halfPixelCenters", 1}}));
    }
  }
  requireEqual(run("quantized.avgPool", {tensorOf(Int8, {1, 1, 2, 2}, {2, -2, 3, -3})}),
               tensorOf(Int8, {1, 1, 1, 2}, {3, -3}));
}

TEST_CASE("layers on codes refuse what does not fit their filter") {
  const Tensor x = exactSamples(Int8, {1, 4});
  const Tensor packed = run("quantized.packFilter", {exactSamples(Int8, {3, 1, 1, 4})});
  const Tensor one = scalarOf(Float32, 1);
  const auto dense = [&](const Tensor& bias, const Settings& settings) {
    run("quantized.dense", {x, packed, one, bias}, settings);
  };
  requireRefusal(ErrorCode::InvalidShape, "packed for another",
                 [&] { dense(integer(0), {{"filterShape", {1, 1, 4, 9}}}); });
  requireRefusal(ErrorCode::InvalidShape, "2 scales or biases",
                 [&] { dense(listOf({1, 2}), {{"filterShape", {1, 1, 4, 3}}}); });
  requireRefusal(ErrorCode::InvalidArgument, "zero point 128",
                 [&] { dense(integer(0), {{"filterShape", {1, 1, 4, 3}}, {"zeroPoint", 128}}); });
}

}  // namespace
}  // namespace tensorcast::test
