// Layers of a loaded model whose weights stay narrow, against the same weights widened.

#include <cmath>

#include "support/network.h"

namespace tensorcast::test {
namespace {

struct Form {
  DType dtype;
  bool transposed = false;
  int64_t blockSize = 0;
  bool hasZeroPoints = false, narrowsInput = true;
};

/// Random weights, whose value is what `dequantize` or `cast` makes of their codes.
Both narrowWeights(Network& network, const Shape& shape, const Form& form, const Tensor* given = nullptr) {
  const int64_t columns = shape[form.transposed ? 0 : shape.rank() - 1];
  // Transposed weights are matrices.
  const int64_t axis = shape.rank() - (form.transposed == (form.blockSize > 0) ? 1 : 2);
  Shape terms = form.blockSize > 0 ? shape : Shape{columns};
  if (form.blockSize > 0) terms.set(axis, (shape[axis] + form.blockSize - 1) / form.blockSize);
  const Tensor drawn = isInteger(form.dtype) ? exactSamples(form.dtype, shape)
                                             : castByRule(uniformSamples(Float32, shape, -3, 3), form.dtype);
  const Tensor codes = given == nullptr ? drawn : *given;
  const bool isScaled = !kHalves.has(form.dtype);
  const Tensor scales = isScaled ? uniformSamples(Float32, terms, 0.01, 0.02) : scalarOf(Float32, 1);
  const Tensor zeroPoints = form.hasZeroPoints ? exactSamples(form.dtype, terms, 5) : scalarOf(Float32, 0);
  const Settings settings{
      {"codes", static_cast<double>(form.dtype)},        {"shape", std::vector<double>(shape.begin(), shape.end())},
      {"transposed", form.transposed ? 1.0 : 0.0},       {"blockSize", 1.0 * form.blockSize},
      {"hasZeroPoints", form.hasZeroPoints ? 1.0 : 0.0}, {"narrowsInput", form.narrowsInput ? 1.0 : 0.0}};
  const Both weights = network.apply(
      "weights.widen", {network.constant(run("weights.pack", {codes, scales, zeroPoints}, settings))}, settings);
  Tensors inputs{codes, scales};
  if (form.hasZeroPoints) inputs.push_back(zeroPoints);
  const Settings grouping{
      {"axis", 1.0 * axis}, {"blockSize", 1.0 * form.blockSize}, {"hasZeroPoint", form.hasZeroPoints ? 1.0 : 0.0}};
  requireEqual(weights.value, isScaled ? run("dequantize", inputs, grouping) : castByRule(codes, Float32), 0);
  return weights;
}

/// Requires it of each row of the result, and the same infinities and NaN.
void requireDecibels(const Network& network, const Both& result, double least) {
  const Outcome outcome = network.runAsModel(result.node);
  REQUIRE(outcome.steps == 1);
  REQUIRE(outcome.value.shape == result.value.shape);
  const size_t length = result.value.shape[result.value.shape.rank() - 1];
  for (size_t row = 0; row < result.value.size(); row += length) {
    double signal = 0;
    double noise = 0;
    for (size_t i = row; i < row + length; ++i) {
      const double expected = result.value.data<float>()[i];
      const double actual = outcome.value.data<float>()[i];
      if (!std::isfinite(expected)) {
        if (std::isnan(expected) ? !std::isnan(actual) : actual != expected)
          FAIL(actual << " at " << i << " for " << expected);
        continue;
      }
      signal += expected * expected;
      noise += (actual - expected) * (actual - expected);
    }
    if (!(noise <= signal * std::pow(10, -least / 10)))
      FAIL("row " << row / length << " is at " << 10 * std::log10(signal / noise) << " dB");
  }
}

constexpr Form kIntegerForms[] = {
    {Int8}, {Int8, true}, {UInt8, false, 0, true}, {Int4, false, 32}, {Int4, true, 6}, {UInt4, false, 16, true},
    {UInt4}};

TEST_CASE("dense layers with integer weights stay within 70 dB at every tail", "[narrow]") {
  for (const Form& form : kIntegerForms) {
    for (const auto& [rows, depth, columns] :
         {std::tuple{1, 300, 77}, {5, 33, 64}, {67, 8, 9}, {4, 515, 130}, {3, 5, 16}}) {
      INFO(text(form.dtype) << " " << rows << " by " << depth << " by " << columns);
      Network n;
      const Both weights = narrowWeights(n, form.transposed ? Shape{columns, depth} : Shape{depth, columns}, form);
      const Both sums =
          n.apply("matmul", {n.input({rows, depth}), weights}, {{"transposeB", form.transposed ? 1.0 : 0.0}});
      requireDecibels(
          n, n.apply("add", {n.perChannel("add", n.perChannel("multiply", sums)), n.input({rows, columns})}), 70);
    }
  }
}

TEST_CASE("convolutions with integer weights stay within 70 dB, alone and around a depthwise one", "[narrow]") {
  for (const Form& form : {Form{Int8}, Form{Int4, false, 4}}) {
    Network n;
    const Both x = n.input({2, 9, 7, 12});
    requireDecibels(
        n, n.apply("conv2d", {x, narrowWeights(n, {2, 5, 12, 35}, form)}, {{"padding", 1}, {"strides", {2, 1}}}), 70);
    const Both wide = n.apply("conv2d", {n.input({1, 40, 40, 16}), narrowWeights(n, {1, 1, 16, 48}, form)});
    requireDecibels(n, n.apply("conv2d", {n.convolve(wide, 3, 0), narrowWeights(n, {1, 1, 48, 40}, form)}), 64);
  }
}

TEST_CASE("a row that 16 bits cannot hold is multiplied in float32", "[narrow]") {
  constexpr int64_t kDepth = 64;
  constexpr int64_t kColumns = 40;
  // The first input has no weight, and each column sums to zero.
  const Tensor codes = tabulate(Int8, {kDepth, kColumns}, [](size_t i) {
    const size_t k = i / kColumns;
    return whole(k < 2 ? 0 : static_cast<int>(noise(k / 2, i % kColumns) % 100) * (k % 2 == 0 ? 1 : -1));
  });
  const Tensor x = uniformSamples(Float32, {9, kDepth}, -1, 1);
  const auto row = [&](size_t index) { return std::span(x.data<float>() + index * kDepth, kDepth); };
  row(0)[0] = 1e3;
  row(1)[0] = 1e30;
  row(2)[5] = INFINITY;
  row(3)[63] = NAN;
  for (float& value : row(4)) value += 50;
  for (float& value : row(5)) value *= 1e-30F;
  std::ranges::fill(row(6), 0);
  Network n;
  requireDecibels(n, n.apply("matmul", {n.feed(x), narrowWeights(n, codes.shape, {Int8}, &codes)}), 70);
}

TEST_CASE("a large layer keeps float codes, and gives what widened weights do", "[narrow]") {
  const Shape shape{1021, 515};
  const int64_t rows = GENERATE(2, 5);
  for (const Form& form : {Form{Float16}, Form{BFloat16}, Form{Float8E4M3FN}, Form{UInt8, false, 0, true, false}}) {
    Network n;
    const Both result = n.apply("matmul", {n.input({rows, shape[0]}), narrowWeights(n, shape, form)});
    const size_t before = memoryUse().peakBytes = memoryUse().liveBytes;
    requireDecibels(n, result, 110);
    REQUIRE(memoryUse().peakBytes - before < static_cast<size_t>(shape.elements()) / 4);
  }
}

TEST_CASE("embeddings are widened a row at a time, and any other reader gets all the values", "[narrow]") {
  std::vector<Form> forms(std::begin(kIntegerForms), std::end(kIntegerForms));
  for (const DType dtype : each(kNarrowFloats)) forms.push_back({dtype});
  for (const Form& form : forms) {
    Network n;
    const Both table = narrowWeights(n, {75, 301}, form);
    const Both rows = n.apply("gather", {table, n.feed(listOf({74, 0, 9, 64}, Int32)), n.constant(integer(0))});
    const Outcome outcome = n.runAsModel(rows.node);
    requireEqual(outcome.value, rows.value);
    REQUIRE(outcome.peakBytes < 2 * rows.value.buffer.size());
    for (const Both& other : {table, n.apply("transpose", {table}), n.apply("add", {n.input({75, 301}), table})}) {
      requireEqual(n.runAsModel(other.node).value, other.value);
    }
  }
}

}  // namespace
}  // namespace tensorcast::test
