#include <cmath>

#include "support/harness.h"

namespace tensorcast::test {
namespace {

/// Numbered as the op's `rule` is.
constexpr double kAdam = 1;

Tensors update(const Tensor& weights, const Tensor& gradient, const Tensors& state, const Settings& settings) {
  Tensors inputs{weights, gradient, scalarOf(Float64, 0.25), scalarOf(Float64, 1), integer(0), integer(0)};
  inputs.insert(inputs.end(), state.begin(), state.end());
  return runAll("optimizer.update", inputs, settings);
}

TEST_CASE("an update writes its weights and its state at every length", "[update]") {
  // From zeros, and with no epsilon, Adam's first step is the learning rate against the gradient's sign.
  const Settings settings{{"rule", kAdam}, {"momentum", 0.5}, {"retention", 0.75}, {"variant", 1}};
  for (const DType dtype : {BFloat16, Float32, Float64}) {
    const DType wide = dtype == Float64 ? Float64 : Float32;
    for (const int64_t length : awkwardLengths()) {
      const auto each = [&](DType type, double (*value)(double gradient)) {
        return tabulate(type, {length}, [&](size_t i) { return real(value(static_cast<double>(i % 7) - 2.5)); });
      };
      const Tensor zeros = each(wide, [](double) { return 0.0; });
      const Tensors results = update(each(dtype, [](double) { return 1.0; }), each(dtype, [](double g) { return g; }),
                                     {zeros, zeros, zeros}, settings);
      requireEqual(results[0], each(dtype, [](double g) { return 1 - std::copysign(0.25, g); }));
      requireEqual(results[1], each(wide, [](double g) { return g / 2; }));
      for (const size_t slot : {2, 3}) requireEqual(results[slot], each(wide, [](double g) { return g * g / 4; }));
    }
  }
}

TEST_CASE("state that fades below the normal numbers becomes zero", "[update]") {
  const Tensor zero = scalarOf(Float32, 0);
  requireEqual(update(zero, zero, {scalarOf(Float32, 0x1p-126)}, {{"momentum", 0.5}})[1], zero);
}

TEST_CASE("an update refuses state that does not fit", "[update]") {
  const Tensor pair = tensorOf(Float32, {2}, {1, 2});
  const Settings momentum{{"momentum", 0.5}};
  requireRefusal(ErrorCode::InvalidArgument, "inputs", [&] { update(pair, pair, {}, momentum); });
  requireRefusal(ErrorCode::InvalidShape, "the gradient", [&] { update(pair, scalarOf(Float32, 1), {}, {}); });
  requireRefusal(ErrorCode::InvalidShape, "the state", [&] { update(pair, pair, {scalarOf(Float32, 1)}, momentum); });
  requireRefusal(ErrorCode::InvalidDType, "the state",
                 [&] { update(pair, pair, {tensorOf(Float16, {2}, {1, 2})}, momentum); });
}

}  // namespace
}  // namespace tensorcast::test
