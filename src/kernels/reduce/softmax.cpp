// Both forms subtract the maximum first, which keeps exp from overflowing.

#include "kernels/reduce/softmax.h"

#include "kernels/elementwise/arithmetic.h"
#include "kernels/elementwise/cast.h"
#include "kernels/elementwise/unary.h"
#include "kernels/reduce/reduce.h"
#include "kernels/reduce/reduce_loops.h"
#include "numeric/elementary.h"
#include "tensorcast/context.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr size_t kStep = kLanes<float>;
constexpr size_t kPair = 2 * kStep;
/// Shorter rows are faster when many are done at once.
constexpr size_t kShortestRow = 64;

/// A NaN may be missed, as it reaches the row's total anyway.
struct Larger {
  TC_INLINE F32 operator()(F32 a, F32 b) const { return max(a, b); }
};

/// The first stage of 2^64 e^x, for x up to 0. The factor cancels in the quotient. It keeps every power normal, so that
/// 2^n is applied in one step and not two.
TC_INLINE ReducedExponent<F32> reduceScaled(F32 x) {
  using Traits = FloatTraits<float>;
  constexpr detail::Split<float> kLn2(detail::kPreciseLn2);
  constexpr float kRounder = Traits::kRounder + Traits::kBias + 64;
  // Far enough out for the quotient to round to zero.
  x = max(x, splat(-110.0F));
  const F32 biased = x * std::numbers::log2e_v<float> + kRounder;
  const F32 n = biased - kRounder;
  return {(x - n * kLn2.high) - n * kLn2.low, as<float>(bitsOf(biased) << Traits::kMantissaBits)};
}

/// Writes the powers of `in - shift`, for whole pairs of vectors, and gives their sum. It takes the same stretch of the
/// next row into `largest`, so that the arithmetic hides the wait for memory.
[[gnu::noinline]] double writePowers(float* out, const float* in, size_t count, float shift, const float* next,
                                     F32& largest) {
  ReducedExponent<F32> reduced[2 * reduce_loops::kMostInSequence];
  F32 ahead = largest;
  double total = 0;
  for (const float* const end = in + count; in < end;) {
    auto* last = reduced;
    for (const float* const stop = std::min(end, in + std::size(reduced) * kStep); in < stop; advance(in, kPair)) {
      TC_UNROLL for (size_t i = 0; i < 2; ++i) last[i] = reduceScaled(load(in + i * kStep) - shift);
      advance(last, 2);
    }
    F32 part{};
    for (const auto* pair = reduced; pair < last; advance(pair, 2), advance(out, kPair), advance(next, kPair)) {
      F32 powers[2];
      TC_UNROLL for (size_t i = 0; i < 2; ++i) {
        powers[i] = (pair[i].fraction() + 1) * pair[i].biased;
        store(out + i * kStep, powers[i]);
        ahead = max(ahead, load(next + i * kStep));
      }
      part += powers[0] + powers[1];
    }
    total += reduce_loops::acrossLanes<lane_ops::Sum>(part);
  }
  largest = ahead;
  return total;
}

}  // namespace

void softmaxOfRows(float* out, const float* in, size_t rows, size_t length) {
  const size_t paired = length / kPair * kPair;
  // The last vector of a row overlaps the one before it.
  const size_t last = length - kStep;
  F32 largest = max(reduce_loops::reduceVectors<float, Larger>(in, length / kStep), load(in + last));
  for (; rows > 0; --rows, in += length, out += length) {
    const float shift = reduce_loops::acrossLanes<Larger>(largest);
    const float* const next = rows > 1 ? in + length : in;
    largest = load(next);
    double total = writePowers(out, in, paired, shift, next, largest);
    if (paired < length) {
      const size_t overlap = length - kPair;
      writePowers(out + overlap, in + overlap, kPair, shift, next + overlap, largest);
      for (size_t i = paired; i < length; ++i) total += out[i];
    }
    const F32 factor = splat(static_cast<float>(1 / total));
    const F32 tail = load(out + last) * factor;
    size_t i = 0;
    for (; i + 4 * kStep <= last; i += 4 * kStep) {
      TC_UNROLL for (size_t j = 0; j < 4 * kStep; j += kStep) store(out + i + j, load(out + i + j) * factor);
    }
    for (; i < last; i += kStep) store(out + i, load(out + i) * factor);
    store(out + last, tail);
  }
}

void softmax(const Tensor& result, const Tensor& x, int axis) {
  const AxisSpan span = AxisSpan::of(result.shape, axis);
  if (x.dtype == DType::Float32 && span.inner == 1 && span.length >= kShortestRow) {
    return mainContext().parallelFor(span.outer, grainFor(uint64_t{span.length} * 4),
                                     [&](size_t begin, size_t end, size_t) {
                                       softmaxOfRows(result.data<float>() + begin * span.length,
                                                     x.data<float>() + begin * span.length, end - begin, span.length);
                                     });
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
