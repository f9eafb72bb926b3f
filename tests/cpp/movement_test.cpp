#include <algorithm>

#include "support/harness.h"
#include "support/indexing.h"

namespace tensorcast::test {
namespace {

constexpr DType kOneOfEachWidth[] = {UInt8, Int16, Float32, Int64, Complex128};

void requireTranspose(const Tensor& x, const Integers& permutation) {
  Shape shape;
  for (const int64_t axis : permutation) shape.append(x.shape[static_cast<int>(axis)]);
  requireEqual(run("transpose", {x, listOf(permutation)}), rearranged(x, shape, [&](const Position& to) {
                 Position from = to;
                 for (int axis = 0; axis < to.rank(); ++axis) from.set(static_cast<int>(permutation[axis]), to[axis]);
                 return from;
               }));
}

TEST_CASE("matrices transpose at every size around the tiles", "[movement]") {
  for (const DType dtype : kOneOfEachWidth) {
    const Tensor samples = wildSamples(dtype, {10007});
    const auto require = [&](int64_t rows, int64_t columns) {
      requireTranspose({dtype, {rows, columns}, window(samples, rows, rows * columns).buffer}, {1, 0});
    };
    for (const int64_t rows : {0, 1, 2, 3, 4, 5, 8, 9, 15, 16, 17, 33, 64, 67}) {
      for (const int64_t columns : {1, 2, 3, 4, 7, 8, 16, 17, 31, 32, 65, 256, 259}) {
        require(rows, columns);
        require(columns, rows);  // NOLINT(readability-suspicious-call-argument)
      }
    }
    require(531, 277);
  }
}

TEST_CASE("four axes transpose in every order", "[movement]") {
  for (const DType dtype : kOneOfEachWidth) {
    for (const Shape& shape : {Shape{2, 17, 3, 19}, Shape{18, 1, 33, 2}}) {
      const Tensor x = wildSamples(dtype, shape);
      Integers permutation{0, 1, 2, 3};
      do {
        requireTranspose(x, permutation);
      } while (std::ranges::next_permutation(permutation).found);
    }
  }
}

TEST_CASE("slice, concat and gather move rows of every length", "[movement]") {
  for (const DType dtype : kOneOfEachWidth) {
    for (const int64_t columns : {1, 2, 3, 5, 8, 15, 16, 17, 40, 1023, 1025}) {
      const Tensor x = wildSamples(dtype, {2, 5, columns + 2}, columns);
      const auto slice = [&](int64_t first, int64_t size) {
        return run("slice", {x, listOf({0, 0, first}), listOf({-1, -1, size})});
      };
      const Tensor middle = slice(1, columns);
      requireEqual(
          middle, rearranged(x, {2, 5, columns}, [](const Position& at) { return Position{at[0], at[1], at[2] + 1}; }));
      requireEqual(run("concat", {slice(0, 1), middle, slice(0, 0), slice(columns + 1, -1), integer(-1)}), x);
      requireEqual(
          run("stack", {middle, middle}, {{"axis", -1}}),
          rearranged(middle, {2, 5, columns, 2}, [](const Position& at) { return Position{at[0], at[1], at[2]}; }));
      const std::vector<int64_t> indices{4, 0, 2, 2, 1, 4};
      requireEqual(run("gather", {middle, listOf(indices), integer(1)}),
                   rearranged(middle, {2, 6, columns},
                              [&](const Position& at) { return Position{at[0], indices[at[1]], at[2]}; }));
    }
  }
}

TEST_CASE("views share their input's buffer", "[movement]") {
  const Tensor x = wildSamples(Float32, {2, 1, 3});
  for (const Tensor& view : {run("reshape", {x, listOf({-1, 2})}), run("squeeze", {x}),
                             run("expandDims", {x, integer(-1)}), run("bitcast", {x}, {}, UInt8)}) {
    CHECK(view.data() == x.data());
  }
}

}  // namespace
}  // namespace tensorcast::test
