// Both forms subtract the maximum first, which keeps exp from overflowing.

#include "kernels/reduce/softmax.h"

#include "kernels/elementwise/arithmetic.h"
#include "kernels/elementwise/cast.h"
#include "kernels/elementwise/unary.h"
#include "kernels/reduce/reduce.h"
#include "kernels/reduce/reduce_loops.h"
#include "numeric/elementary.h"

namespace tensorcast {
namespace {

using namespace simd;

/// Shorter rows are faster when many are done at once.
constexpr size_t kShortestRow = 64;

/// Finishes each row while it is in the cache.
void softmaxOfRows(float* out, const float* in, size_t rows, size_t length) {
  constexpr size_t kStep = kLanes<float>;
  // The last vector of a row overlaps the one before it.
  const size_t last = length - kStep;
  for (; rows > 0; --rows, in += length, out += length) {
    float largest = 0;
    reduce_loops::reduceRows<float, lane_ops::Maximum>(&largest, in, 1, length);
    mapInStages<Exp>(out, in, length / kStep * kStep, largest);
    if (length % kStep != 0) mapInStages<Exp>(out + last, in + last, kStep, largest);
    float total = 0;
    reduce_loops::reduceRows<float, lane_ops::Sum>(&total, out, 1, length);
    const F32 factor = splat(1 / total);
    const F32 tail = load(out + last) * factor;
    for (size_t i = 0; i < last; i += kStep) store(out + i, load(out + i) * factor);
    store(out + last, tail);
  }
}

}  // namespace

void softmax(const Tensor& result, const Tensor& x, int axis) {
  const AxisSpan span = AxisSpan::of(result.shape, axis);
  if (x.dtype == DType::Float32 && span.inner == 1 && span.length >= kShortestRow) {
    return softmaxOfRows(result.data<float>(), x.data<float>(), span.outer, span.length);
  }
  const DType compute = computeType(x.dtype);
  Shape reduced = result.shape;
  reduced.set(axis, 1);
  const Tensor perSlice = Tensor::allocate(compute, reduced);
  const Tensor powers = workspaceFor(result, compute);
  reduceAxis(Reduction::Maximum, perSlice.data(), compute, x.data(), x.dtype, span);
  {
    Pipeline pipeline;
    const Value wide = cast(pipeline, pipeline.input(x, result.shape), compute);
    pipeline.run(exp(pipeline, subtract(pipeline, wide, pipeline.input(perSlice, result.shape))), powers.data(),
                 result.size());
  }
  reduceAxis(Reduction::Sum, perSlice.data(), compute, powers.data(), compute, span);
  Pipeline pipeline;
  const Value power = pipeline.input(powers, result.shape);
  const Value share = divide(pipeline, power, pipeline.input(perSlice, result.shape));
  pipeline.run(cast(pipeline, share, result.dtype), result.data(), result.size());
}

}  // namespace tensorcast
