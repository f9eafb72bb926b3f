#include "support/harness.h"

namespace tensorcast::test {
namespace {

struct Axis {
  int size, taps, stride = 1, dilation = 1, before = 0, after = 0;

  int output() const { return (size + before + after - (taps - 1) * dilation - 1 + stride) / stride; }
  /// Where a tap falls, or -1 for the padding.
  int source(int position, int tap) const {
    const int at = position * stride - before + tap * dilation;
    return at >= 0 && at < size ? at : -1;
  }
};

struct Case {
  int batch;
  Axis y, x;
  int depth, columns, groups = 1;
  bool depthwise = false;
};

std::vector<double> numbersOf(const Tensor& tensor) {
  const Tensor wide = run("cast", {tensor}, {}, Float64);
  return {wide.data<double>(), wide.data<double>() + wide.size()};
}

/// Calls visit(input, filter, output) with the positions of every product of a convolution.
template <class Visit>
void forEachProduct(const Case& c, Visit visit) {
  const int outputs = c.groups * c.columns;
  for (int pixel = 0; pixel < c.batch * c.y.output() * c.x.output(); ++pixel) {
    const int row = pixel / c.x.output();
    for (int tap = 0; tap < c.y.taps * c.x.taps; ++tap) {
      const int y = c.y.source(row % c.y.output(), tap / c.x.taps);
      const int x = c.x.source(pixel % c.x.output(), tap % c.x.taps);
      if (y < 0 || x < 0) continue;
      const int source = ((row / c.y.output() * c.y.size + y) * c.x.size + x) * c.groups * c.depth;
      for (int k = 0; k < c.depth * outputs; ++k) {
        const int out = k % outputs;
        visit(source + out / c.columns * c.depth + k / outputs, tap * c.depth * outputs + k, pixel * outputs + out);
      }
    }
  }
}

/// Checks a convolution and both its gradients, on whole numbers whose sums are exact in float32.
void requireConvolution(const Case& c, DType dtype = Float32) {
  CAPTURE(c.y.size, c.y.taps, c.y.stride, c.x.size, c.x.taps, c.x.stride, c.x.dilation, c.depth, c.columns, c.groups);
  const auto samples = [&](const Shape& shape, uint64_t seed) {
    return run("cast", {run("floor", {uniformSamples(Float32, shape, -3, 4, seed)})}, {}, dtype);
  };
  const Tensor input = samples({c.batch, c.y.size, c.x.size, c.groups * c.depth}, 1);
  const Tensor filter = samples(c.depthwise ? Shape{c.y.taps, c.x.taps, c.groups, c.columns}
                                            : Shape{c.y.taps, c.x.taps, c.depth, c.groups * c.columns},
                                2);
  const Tensor gradient = samples({c.batch, c.y.output(), c.x.output(), c.groups * c.columns}, 3);
  const std::vector<double> in = numbersOf(input), weights = numbersOf(filter), back = numbersOf(gradient);
  std::vector<double> toInput(in.size()), toFilter(weights.size()), forward(back.size());
  forEachProduct(c, [&](int i, int w, int o) {
    forward[o] += in[i] * weights[w];
    toInput[i] += back[o] * weights[w];
    toFilter[w] += in[i] * back[o];
  });
  const Settings settings{{"strides", {1.0 * c.y.stride, 1.0 * c.x.stride}},
                          {"dilations", {1.0 * c.y.dilation, 1.0 * c.x.dilation}},
                          {"padding", 2},
                          {"explicitPadding", {1.0 * c.y.before, 1.0 * c.y.after, 1.0 * c.x.before, 1.0 * c.x.after}},
                          {"depthwise", c.depthwise ? 1.0 : 0.0}};
  const auto sizesOf = [](const Tensor& tensor) { return listOf({tensor.shape.begin(), tensor.shape.end()}); };
  requireEqual(run("conv2d", {input, filter}, settings), tensorOf(dtype, gradient.shape, forward), 0);
  requireEqual(run("conv2d.inputGradient", {gradient, filter, sizesOf(input)}, settings),
               tensorOf(dtype, input.shape, toInput), 0);
  requireEqual(run("conv2d.filterGradient", {input, gradient, sizesOf(filter)}, settings),
               tensorOf(dtype, filter.shape, toFilter), 0);
}

TEST_CASE("convolutions at every tail of pixels and channels", "[layers]") {
  for (const int width : {1, 2, 3, 4, 5, 7, 67}) {
    for (const int columns : {1, 2, 3, 4, 5, 7, 8, 9, 12, 13, 24, 29, 49}) {
      for (const int depth : {1, 3, 4}) requireConvolution({1, {1, 1}, {width, 1}, depth, columns});
    }
  }
  for (const int depth : {1, 3, 8, 33}) {
    for (const int columns : {1, 6, 16})
      requireConvolution({2, {5, 3, 1, 1, 1, 1}, {9, 3, 1, 1, 1, 1}, depth, columns});
  }
  // Several blocks of columns, and several chunks of pixels for the filter's gradient.
  requireConvolution({1, {2, 1}, {3, 1}, 1100, 61});
  requireConvolution({3, {30, 2}, {31, 2}, 2, 3});
}

TEST_CASE("convolutions with any strides, dilations, padding and groups", "[layers]") {
  const std::vector<DType> dtypes{Float32, Float32, Float64, Int32, Float16, BFloat16};
  for (uint64_t seed = 0; seed < 400; ++seed) {
    uint64_t drawn = 0;
    const auto draw = [&](int least, int most) {
      return least + static_cast<int>(noise(seed, drawn++) % (most - least + 1));
    };
    const auto axis = [&] {
      Axis made{0, draw(1, 4), draw(1, 4), draw(1, 3), draw(0, 4), draw(0, 4)};
      made.size = std::max(1, (made.taps - 1) * made.dilation + draw(1, 7) - made.before - made.after);
      return made;
    };
    Case c{draw(1, 2), axis(), axis(), draw(1, 4), draw(1, 5), draw(1, 5)};
    c.depthwise = c.depth == 1 && seed % 4 < 2;
    requireConvolution(c, dtypes[seed % dtypes.size()]);
  }
}

TEST_CASE("depthwise strips meet their edges and tails", "[layers]") {
  for (const int taps : {3, 5}) {
    for (const int stride : {1, 2}) {
      for (const int width : {5, 6, 8, 9, 11, 12, 13, 22}) {
        for (const int channels : {4, 5, 16, 23}) {
          const int padding = channels % 2 == 0 ? taps / 2 : width % 2;
          requireConvolution(
              {1, {3, taps, stride, 1, 2, 2}, {width, taps, stride, 1, padding, 1}, 1, 1, channels, true});
        }
      }
    }
  }
}

TEST_CASE("empty convolutions give empty results, or zeros", "[layers]") {
  requireConvolution({0, {4, 3}, {4, 3}, 2, 3});
  requireConvolution({1, {2, 3}, {4, 3}, 2, 3});
  requireConvolution({1, {4, 3}, {4, 3}, 2, 0});
  requireConvolution({1, {0, 2, 1, 1, 2, 2}, {4, 3}, 2, 3});
}

TEST_CASE("a convolution infers what it can, and refuses what cannot fit", "[layers]") {
  const auto typed = [](const Shape& shape) { return Tensor{Float32, shape, {}}; };
  const Tensor filter = typed({3, 3, 2, 8});
  CHECK(inferred("conv2d", {typed({kUnknown, 9, kUnknown, 2}), filter}, {{"strides", {2, 2}}, {"padding", 1}}).shape ==
        Shape{kUnknown, 5, kUnknown, 8});
  CHECK(inferred("conv2d", {typed(Shape::unknown()), filter}, {{"depthwise", 1}}).shape ==
        Shape{kUnknown, kUnknown, kUnknown, 16});
  const auto refuses = [&](ErrorCode code, const char* words, const Shape& input, const Settings& settings) {
    requireRefusal(code, words, [&] { inferred("conv2d", {typed(input), filter}, settings); });
  };
  refuses(ErrorCode::InvalidShape, "has 3 channels", {1, 5, 5, 3}, {});
  refuses(ErrorCode::InvalidShape, "3 groups", {1, 5, 5, 6}, {});
  refuses(ErrorCode::InvalidShape, "does not fit", {1, 1, 5, 2}, {});
  refuses(ErrorCode::InvalidArgument, "strides must be from 1", {1, 5, 5, 2}, {{"strides", {0, 1}}});
  refuses(ErrorCode::LimitExceeded, "add up to", {1, 5, 5, 2}, {{"dilations", {2e9, 1}}, {"padding", 1}});
  requireRefusal(ErrorCode::InvalidShape, "would give shape [1, 3, 3, 8]",
                 [&] { inferred("conv2d.inputGradient", {typed({1, 4, 4, 8}), filter, listOf({1, 5, 5, 2})}); });
}

/// Checks both poolings, and what goes back through them. A 2 by 3 window moves by 1 and 2, with SAME padding.
void requirePooling(DType dtype, int channels) {
  const Axis y{4, 2, 1, 1, 0, 1};
  const Axis x{7, 3, 2, 1, 1, 1};
  const Tensor input = run("floor", {uniformSamples(dtype, {2, y.size, x.size, channels}, -5, 0)});
  const Tensor gradient = run("floor", {uniformSamples(dtype, {2, y.output(), x.output(), channels}, 1, 9, 1)});
  const Tensor other = exactSamples(dtype, input.shape, 2);
  const std::vector<double> in = numbersOf(input), back = numbersOf(gradient), others = numbersOf(other);
  std::vector<std::vector<int>> windows(back.size());
  forEachProduct({2, y, x, 1, 1, channels}, [&](int i, int /*tap*/, int o) { windows[o].push_back(i); });
  std::vector<double> maxima, means, taken, toMaxima(in.size()), toAll(in.size());
  for (size_t o = 0; o < windows.size(); ++o) {
    const int largest = *std::ranges::max_element(windows[o], {}, [&](int i) { return in[i]; });
    const auto count = static_cast<double>(windows[o].size());
    maxima.push_back(in[largest]);
    taken.push_back(others[largest]);
    toMaxima[largest] += back[o];
    double sum = 0;
    for (const int i : windows[o]) {
      sum += in[i];
      toAll[i] += back[o] / count;
    }
    means.push_back(sum / count);
  }
  const Tensor taps = listOf({1, 2, 3, 1}), strides = listOf({1, 1, 2, 1});
  const Settings same{{"padding", 1}};
  requireEqual(run("maxPool", {input, taps, strides}, same), tensorOf(dtype, gradient.shape, maxima));
  requireEqual(run("avgPool", {input, taps, strides}, same), tensorOf(dtype, gradient.shape, means), 1);
  requireEqual(run("maxPool.take", {input, other, taps, strides}, same), tensorOf(dtype, gradient.shape, taken));
  requireEqual(run("maxPool.gradient", {input, gradient, taps, strides}, same), tensorOf(dtype, input.shape, toMaxima));
  requireEqual(run("avgPool.gradient", {gradient, taps, strides, listOf({2, y.size, x.size, channels})}, same),
               tensorOf(dtype, input.shape, toAll), 4);
}

TEST_CASE("poolings and their gradients at every tail of channels", "[layers]") {
  for (const DType dtype : each(kFloats)) {
    for (const int channels : {1, 2, 3, 4, 5, 16, 23}) requirePooling(dtype, channels);
  }
}

TEST_CASE("max pooling keeps integers exact, and may run across channels", "[layers]") {
  const Tensor across = listOf({1, 1, 1, 2});
  for (const DType dtype : {Int8, UInt16, Int32, Int64}) {
    const Tensor x = exactSamples(dtype, {1, 2, 3, 4});
    requireEqual(run("maxPool", {x, across, across}),
                 run("reduceMax", {run("reshape", {x, listOf({1, 2, 3, 2, 2})}), listOf({4})}));
  }
}

}  // namespace
}  // namespace tensorcast::test
