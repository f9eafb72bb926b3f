#include "kernels/reduce/error_sums.h"

#include "kernels/elementwise/cast.h"

namespace tensorcast {
namespace {

using namespace simd;

/// The context is the address of the sums.
template <class Float>
void errorLoop(const Tile& tile) {
  F64 nonFinite{};
  F64 largest{};
  F64 sum{};
  F64 squares{};
  F64 signal{};
  const auto measure = [&](F64 reference, F64 other) __attribute__((always_inline)) {
    const v128_t finite = (abs(reference) < __builtin_inf()) & (abs(other) < __builtin_inf());
    const F64 error = wasm_v128_and(other - reference, finite);
    nonFinite += as<double>(wasm_v128_andnot(splat(1.0), finite));
    largest = max(largest, abs(error));
    sum += error;
    squares += error * error;
    signal += as<double>(wasm_v128_and(reference * reference, finite));
  };
  const auto* reference = tile.input<Float>(0);
  const auto* other = tile.input<Float>(1);
  const size_t count = tile.count;
  for (size_t i = 0; i + 2 <= count; i += 2) measure(loadAs<double>(reference + i), loadAs<double>(other + i));
  if (count % 2 != 0) measure(F64{reference[count - 1], 0}, F64{other[count - 1], 0});

  ErrorSums& sums = *tile.with<ErrorSums*>();
  sums.nonFinite += nonFinite[0] + nonFinite[1];
  sums.maxAbsError = std::max({sums.maxAbsError, largest[0], largest[1]});
  sums.sumError += sum[0] + sum[1];
  sums.sumSquaredError += squares[0] + squares[1];
  sums.sumSquaredReference += signal[0] + signal[1];
}

}  // namespace

ErrorSums measureError(const Tensor& reference, const Tensor& other) {
  const auto fitsSingle = [](DType dtype) { return dtype == DType::Float32 || widthOf(dtype) < 4; };
  const bool single = fitsSingle(reference.dtype) && fitsSingle(other.dtype);
  Pipeline pipeline;
  const auto read = [&](const Tensor& x) {
    return cast(pipeline, pipeline.input(x.dtype, x.data()), single ? DType::Float32 : DType::Float64);
  };
  ErrorSums sums;
  ErrorSums* const address = &sums;
  const Loop loop = single ? errorLoop<float> : errorLoop<double>;
  pipeline.run(pipeline.apply(loop, DType::Bool, {read(reference), read(other)}, static_cast<const void*>(&address)),
               nullptr, reference.size());
  return sums;
}

}  // namespace tensorcast
