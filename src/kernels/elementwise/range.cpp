#include "kernels/elementwise/range.h"

#include <cmath>

#include "kernels/elementwise/arithmetic.h"
#include "kernels/elementwise/cast.h"

namespace tensorcast {
namespace {

void positionLoop(const Tile& tile) {
  simd::U32 positions = simd::U32{0, 1, 2, 3} + static_cast<uint32_t>(tile.position) - 4;
  mapPointers<int32_t, int32_t>(tile, [&](const int32_t*, const int32_t*) { return positions += 4; });
}

void fusedMultiplyAddLoop(const Tile& tile) {
  const double addend = *tile.input<double>(2);
  forEachStep<1, double, double>(tile, [=](double* out, const double* a, const double* b) {
    // A factor with few bits, such as 1 or 0.25, makes the product exact, and spares the slow software fma.
    const bool exactProduct = std::countr_zero(std::bit_cast<uint64_t>(*b)) >= 31;
    *out = exactProduct ? *a * *b + addend : std::fma(*a, *b, addend);
  });
}

}  // namespace

void fillRange(const Tensor& result, const Tensor& start, const Tensor& delta) {
  // TensorFlow rounds float32 and float64 once, and 16-bit floats after each step.
  const DType compute = result.dtype == DType::Float32 ? DType::Float64 : result.dtype;
  Pipeline pipeline;
  const Value first = pipeline.repeated(compute, converted(start, compute).data());
  const Value step = pipeline.repeated(compute, converted(delta, compute).data());
  const Value index = cast(pipeline, pipeline.apply(positionLoop, DType::Int32, {}), compute);
  const Value value = result.dtype == DType::Float64
                          ? pipeline.apply(fusedMultiplyAddLoop, compute, {index, step, first})
                          : add(pipeline, multiply(pipeline, index, step), first);
  pipeline.run(cast(pipeline, value, result.dtype), result.data(), result.size());
}

}  // namespace tensorcast
