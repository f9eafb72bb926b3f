#include <cmath>
#include <numeric>

#include "support/harness.h"
#include "support/indexing.h"

namespace tensorcast::test {
namespace {

/// Shapes whose middle axis is the one worked along. They straddle the widths of vectors, bands and pairwise pieces.
std::vector<Shape> slabs() {
  std::vector<Shape> shapes{{1, 20011, 1}, {700, 3, 1},  {300, 17, 1}, {90, 5, 3},   {1, 4099, 3},
                            {1, 1030, 7},  {2, 18, 515}, {1, 3, 2051}, {1, 300, 70}, {2, 40, 80}};
  for (const int64_t length : {1, 2, 3, 4, 5, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 129, 257, 513, 1031}) {
    shapes.push_back({length < 40 ? 5 : 2, length, 1});
  }
  for (const int64_t length : {1, 2, 16, 17, 67}) {
    for (const int64_t inner : {2, 3, 4, 5, 8, 15, 16, 17, 33, 65}) shapes.push_back({2, length, inner});
  }
  return shapes;
}

using Line = std::vector<Number>;

/// Replaces each line along the middle axis with the one that `rule` gives for it, of `length` elements.
Tensor alongMiddle(const Tensor& x, DType dtype, int64_t length, const std::function<Line(const Line&)>& rule) {
  Tensor result = Tensor::allocate(dtype, {x.shape[0], length, x.shape[2]});
  const size_t inner = x.shape[2];
  Line line(x.shape[1]);
  for (size_t slab = 0; std::cmp_less(slab, x.shape[0]); ++slab) {
    for (size_t column = 0; column < inner; ++column) {
      for (size_t i = 0; i < line.size(); ++i) line[i] = read(x, (slab * line.size() + i) * inner + column);
      const Line out = rule(line);
      for (size_t i = 0; i < out.size(); ++i) write(result, (slab * out.size() + i) * inner + column, out[i]);
    }
  }
  return result;
}

Number plus(const Number& a, const Number& b) {
  return b.isWhole ? whole(a.whole + b.whole) : real(a.real + b.real, a.imaginary + b.imaginary);
}

Number sumOf(const Line& line) { return std::accumulate(line.begin(), line.end(), whole(0), plus); }

/// The first of the greatest, or of the least.
size_t extremeOf(const Line& line, bool least) {
  size_t best = 0;
  for (size_t i = 1; i < line.size(); ++i) {
    const Number& low = line[least ? i : best];
    const Number& high = line[least ? best : i];
    if (low.isWhole ? low.whole < high.whole : low.real < high.real) best = i;
  }
  return best;
}

Tensor reduceMiddle(const char* name, const Tensor& x) { return run(name, {x, integer(1)}, {{"keepDims", 1}}); }

TEST_CASE("sums and means take every element once", "[reduce]") {
  for (const DType dtype : each(kArithmetic)) {
    for (const Shape& shape : slabs()) {
      INFO(text(shape));
      const Tensor x = exactSamples(dtype, shape, shape.elements());
      requireEqual(reduceMiddle("reduceSum", x),
                   alongMiddle(x, dtype, 1, [](const Line& line) { return Line{sumOf(line)}; }), 0);
      const auto mean = [dtype](const Line& line) {
        const Number sum = sumOf(line);
        if (!sum.isWhole) return Line{real(sum.real / line.size(), sum.imaginary / line.size())};
        return Line{whole(roundedTo(kSigned.has(dtype) ? Int64 : UInt64, sum).whole / line.size())};
      };
      requireEqual(reduceMiddle("reduceMean", x), alongMiddle(x, dtype, 1, mean), 0);
    }
  }
}

TEST_CASE("extremes and their indices are exact, and the first of equals wins", "[reduce]") {
  for (const DType dtype : each(kReals)) {
    for (const Shape& shape : slabs()) {
      INFO(text(shape));
      // Neither sign is zero's, so a loop that starts from zero fails.
      const double offset = shape.elements() % 2 == 0 || kUnsigned.has(dtype) ? 1 : -101;
      for (const Tensor& x : {exactSamples(dtype, shape, 1), uniformSamples(dtype, shape, offset, offset + 100, 2)}) {
        for (const bool least : {false, true}) {
          const Tensor values =
              alongMiddle(x, dtype, 1, [=](const Line& line) { return Line{line[extremeOf(line, least)]}; });
          requireEqual(reduceMiddle(least ? "reduceMin" : "reduceMax", x), values, 0);
          Tensor indices =
              alongMiddle(x, Int64, 1, [=](const Line& line) { return Line{whole(extremeOf(line, least))}; });
          indices.shape.erase(1);
          requireEqual(run(least ? "argMin" : "argMax", {x, integer(1)}), indices);
        }
      }
    }
  }
}

TEST_CASE("one odd element is noticed wherever it is", "[reduce]") {
  struct Needle {
    const char* name;
    DTypeSet dtypes;
    double rest, odd;
  };
  const Needle needles[] = {{"reduceMax", kFloats, 1, NAN},      {"reduceMin", kFloats, 1, NAN},
                            {"reduceSum", kFloats, 0, NAN},      {"reduceSum", kFloats, 0, -INFINITY},
                            {"reduceMax", kReals, -INFINITY, 3}, {"reduceMin", kReals, INFINITY, 3},
                            {"reduceAny", kBool, 0, 1},          {"reduceAll", kBool, 1, 0}};
  for (const Needle& needle : needles) {
    for (const DType dtype : each(needle.dtypes)) {
      for (const int64_t length : {3, 19, 67, 211}) {
        // Row and column i have it at position i, and the last of each has none.
        const auto element = [&](size_t row, size_t column) {
          return real(row == column && std::cmp_less(row, length) ? needle.odd : needle.rest);
        };
        const Tensor x = tabulate(dtype, {length + 1, length + 1},
                                  [&](size_t i) { return element(i / (length + 1), i % (length + 1)); });
        const Tensor expected = tabulate(dtype, {length + 1}, [&](size_t i) { return element(i, i); });
        INFO(needle.name);
        for (const int64_t axis : {0, 1}) requireEqual(run(needle.name, {x, integer(axis)}), expected, 0);
      }
    }
  }
}

TEST_CASE("any set of axes can be reduced", "[reduce]") {
  const Tensor x = exactSamples(Int32, {3, 1, 18, 2, 5});
  for (uint32_t axes = 0; axes < 32; ++axes) {
    Integers chosen;
    Shape shape = x.shape;
    for (int axis = 0; axis < 5; ++axis) {
      if ((axes >> axis) % 2 == 0) continue;
      chosen.push_back(axis);
      shape.set(axis, 1);
    }
    const Tensor expected = tabulate(Int32, shape, [](size_t) { return whole(0); });
    for (size_t i = 0; i < x.size(); ++i) {
      const size_t index = indexOf(positionOf(i, x.shape), shape);
      write(expected, index, plus(read(expected, index), read(x, i)));
    }
    requireEqual(run("reduceSum", {x, listOf(chosen)}, {{"keepDims", 1}}), expected);
  }
}

TEST_CASE("long float sums do not drift along any axis", "[reduce]") {
  constexpr int64_t kLength = 1 << 18;
  for (const DType dtype : {Float32, Float64}) {
    for (const int64_t inner : {1, 3, 20}) {
      const Tensor tenth = scalarOf(dtype, 0.1);
      const Tensor x = run("fill", {tenth, listOf({1, kLength, inner})});
      const Tensor total = tabulate(dtype, {1, 1, inner}, [&](size_t) { return real(read(tenth, 0).real * kLength); });
      requireEqual(reduceMiddle("reduceSum", x), total, 4);
      requireEqual(window(run("cumsum", {x, integer(1)}, {{"reverse", 1}}), 0, inner), window(total, 0, inner), 1);
    }
  }
}

TEST_CASE("cumsum runs in either direction, with or without each element", "[reduce]") {
  for (const DType dtype : each(kArithmetic - kUnsigned)) {
    for (const Shape& shape : slabs()) {
      const Tensor x = exactSamples(dtype, shape, 3);
      for (const int mode : {0, 1, 2, 3}) {
        const bool exclusive = mode % 2 == 1;
        const bool reverse = mode >= 2;
        INFO(text(shape) << " exclusive " << exclusive << " reverse " << reverse);
        const Tensor expected = alongMiddle(x, dtype, shape[1], [=](Line line) {
          Number sum = whole(0);
          for (size_t step = 0; step < line.size(); ++step) {
            Number& element = line[reverse ? line.size() - 1 - step : step];
            const Number before = std::exchange(sum, plus(sum, element));
            element = exclusive ? before : sum;
          }
          return line;
        });
        requireEqual(run("cumsum", {x, integer(1)},
                         {{"exclusive", mode % 2 == 1 ? 1.0 : 0.0}, {"reverse", mode > 1 ? 1.0 : 0.0}}),
                     expected, 0);
      }
    }
  }
}

TEST_CASE("softmax is accurate along any axis, also for large arguments", "[reduce]") {
  for (const DType dtype : each(kFloats)) {
    for (const Shape& shape : slabs()) {
      INFO(text(shape));
      const Tensor x = uniformSamples(dtype, shape, 990, 1010);
      const Tensor expected = alongMiddle(x, dtype, shape[1], [](Line line) {
        const double top = line[extremeOf(line, false)].real;
        long double sum = 0;
        for (Number& element : line) sum += element.real = std::exp(element.real - top);
        for (Number& element : line) element.real /= static_cast<double>(sum);
        return line;
      });
      requireEqual(run("softmax", {x, integer(1)}), expected, kHalves.has(dtype) ? 1 : 8);
    }
  }
}

TEST_CASE("softmax finds each row's largest value wherever it is", "[reduce]") {
  for (const int64_t length : {64, 67, 71, 133}) {
    const Tensor x = Tensor::allocate(DType::Float32, {length, length});
    const Tensor expected = Tensor::allocate(DType::Float32, x.shape);
    for (int64_t i = 0; i < length * length; ++i) {
      const int64_t row = i / length;
      const bool isPeak = i % length == row;
      // Any other value, as the shift, would overflow or underflow.
      x.data<float>()[i] = static_cast<float>(row * 1000 + (isPeak ? 500 : 0));
      expected.data<float>()[i] = isPeak ? 1 : 0;
    }
    requireEqual(run("softmax", {x, integer(1)}), expected);
  }
}

}  // namespace
}  // namespace tensorcast::test
