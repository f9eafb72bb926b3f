#include <cmath>

#include "support/harness.h"
#include "support/indexing.h"

namespace tensorcast::test {
namespace {

Tensor transposed(const Tensor& matrix) {
  return rearranged(matrix, {matrix.shape[1], matrix.shape[0]},
                    [](const Position& at) { return Position{at[1], at[0]}; });
}

/// For two matrices. Integers wrap at 64 bits, and floats are summed in float64.
Tensor productByRule(const Tensor& a, const Tensor& b) {
  const auto numbers = [](const Tensor& tensor) {
    std::vector<Number> all(tensor.size());
    for (size_t i = 0; i < all.size(); ++i) all[i] = read(tensor, i);
    return all;
  };
  const std::vector<Number> left = numbers(a);
  const std::vector<Number> right = numbers(transposed(b));
  const size_t depth = a.shape[1];
  return tabulate(a.dtype, {a.shape[0], b.shape[1]}, [&](size_t index) {
    const Number* x = left.data() + index / b.shape[1] * depth;
    const Number* y = right.data() + index % b.shape[1] * depth;
    uint64_t wrapped = 0;
    Number sum;
    for (size_t k = 0; k < depth; ++k) {
      wrapped += static_cast<uint64_t>(x[k].whole) * static_cast<uint64_t>(y[k].whole);
      sum.real += x[k].real * y[k].real - x[k].imaginary * y[k].imaginary;
      sum.imaginary += x[k].real * y[k].imaginary + x[k].imaginary * y[k].real;
    }
    return isInteger(a.dtype) ? whole(wrapped) : sum;
  });
}

void requireProduct(const Tensor& a, const Tensor& b, Tolerance tolerance = 0) {
  const Tensor expected = productByRule(a, b);
  const Tensor lefts[] = {a, transposed(a)};
  const Tensor rights[] = {b, transposed(b)};
  for (const int flipA : {0, 1}) {
    for (const int flipB : {0, 1}) {
      const std::string mismatch = difference(
          run("matmul", {lefts[flipA], rights[flipB]}, {{"transposeA", 1.0 * flipA}, {"transposeB", 1.0 * flipB}}),
          expected, tolerance);
      if (!mismatch.empty()) FAIL("depth " << a.shape[1] << ", transposed " << flipA << flipB << ": " << mismatch);
    }
  }
  SUCCEED();
}

void requireExactProduct(DType dtype, int64_t rows, int64_t depth, int64_t columns) {
  requireProduct(exactSamples(dtype, {rows, depth}, columns), exactSamples(dtype, {depth, columns}, rows + 5000));
}

TEST_CASE("matmul is right at every size around its register tile", "[matmul]") {
  for (const DType dtype : {Float32, Float64, Int32, Int64}) {
    for (const int64_t rows : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 13}) {
      for (const int64_t depth : {0, 1, 2, 3, 4, 5, 8, 17, 35}) {
        for (const int64_t columns : {1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 25, 33})
          requireExactProduct(dtype, rows, depth, columns);
      }
    }
  }
}

TEST_CASE("matmul is right across its cache blocks", "[matmul]") {
  const std::array<int64_t, 3> sizes[] = {{64, 256, 16}, {65, 257, 19}, {63, 255, 9},  {261, 21, 35},
                                          {7, 259, 515}, {67, 6, 1030}, {9, 1027, 13}, {1, 4101, 1},
                                          {1, 300, 131}, {131, 300, 1}, {3, 1030, 21}, {70, 1030, 3}};
  for (const DType dtype : {Float32, Float64, Int32, Int64}) {
    for (const auto& [rows, depth, columns] : sizes) requireExactProduct(dtype, rows, depth, columns);
  }
  requireExactProduct(Float32, 133, 261, 521);
  for (const DType dtype : each(kHalves | kComplex)) {
    requireExactProduct(dtype, 1, 5, 3);
    requireExactProduct(dtype, 13, 261, 19);
  }
}

TEST_CASE("an infinity reaches only its own row or column of a product", "[matmul]") {
  for (const DType dtype : {Float32, Float64}) {
    for (const int64_t depth : {7, 258}) {
      const Tensor a = run("fill", {scalarOf(dtype, 2), listOf({11, depth})});
      const Tensor b = run("fill", {scalarOf(dtype, 3), listOf({depth, 19})});
      for (const size_t index : {size_t{2}, a.size() - 1}) write(a, index, real(INFINITY));
      for (const size_t index : {size_t{60}, b.size() - 1}) write(b, index, real(INFINITY));
      requireProduct(a, b);
    }
  }
}

TEST_CASE("a deep float32 product stays accurate", "[matmul]") {
  for (const int64_t rows : {1, 9}) {
    requireProduct(uniformSamples(Float32, {rows, 20000}, 0, 1, 1), uniformSamples(Float32, {20000, 9}, 0, 1, 2), 24);
  }
}

TEST_CASE("batches of matrices broadcast", "[matmul]") {
  const std::pair<Shape, Shape> shapes[] = {
      {{3, 9, 11}, {3, 11, 10}}, {{3, 9, 11}, {11, 10}}, {{9, 11}, {3, 11, 10}}, {{2, 1, 1, 11}, {3, 11, 2}}};
  for (const auto& [left, right] : shapes) {
    const Tensor a = exactSamples(Float32, left, 1);
    const Tensor b = exactSamples(Float32, right, 2);
    const Tensor product = run("matmul", {a, b});
    const int rank = product.shape.rank();
    const size_t each = product.shape.product(rank - 2, rank);
    for (size_t start = 0; start < product.size(); start += each) {
      const auto matrixOf = [&](const Tensor& x) {
        const Shape shape{x.shape[x.shape.rank() - 2], x.shape[x.shape.rank() - 1]};
        return Tensor{x.dtype, shape,
                      window(x, indexOf(positionOf(start, product.shape), x.shape), shape.elements()).buffer};
      };
      requireEqual(matrixOf(product), productByRule(matrixOf(a), matrixOf(b)), 0);
    }
  }
}

}  // namespace
}  // namespace tensorcast::test
