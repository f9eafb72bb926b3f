#include "kernels/elementwise/arithmetic.h"

#include <functional>

#include "kernels/elementwise/cast.h"
#include "kernels/pipeline/lane_ops.h"

namespace tensorcast {
namespace {

using namespace simd;

template <class T>
constexpr size_t kUnroll = std::is_same_v<T, float> ? 4 : 2;

/// For a function that treats the parts of a complex number separately. Storage picks the lane type for each dtype.
template <class Function, template <class> class Storage>
Value partwise(Pipeline& pipeline, Value a, Value b) {
  const DType compute = computeType(a.dtype);
  Loop loop = withElementType(compute, []<class T>(T) -> Loop { return binaryLoop<Storage<T>, Function, kUnroll<T>>; });
  if (compute == DType::Complex64) loop = onBothParts<binaryLoop<float, Function, kUnroll<float>>>;
  if (compute == DType::Complex128) loop = onBothParts<binaryLoop<double, Function, kUnroll<double>>>;
  return applyIn(pipeline, compute, loop, a, b);
}

template <class T>
using Exact = T;

struct Multiply {
  template <class V>
  TC_INLINE V operator()(V a, V b) const {
    if constexpr (sizeof(Lane<V>) == 1) {
      // Wasm has no byte multiply, so the even and odd bytes go through 16-bit lanes.
      const auto x = as<uint16_t>(a);
      const auto y = as<uint16_t>(b);
      return as<uint8_t>(((x * y) & 0x00ff) | ((x >> 8) * (y & 0xff00)));
    } else {
      return a * b;
    }
  }
};

template <class Float>
void multiplyComplex(const Tile& tile) {
  constexpr size_t kStep = kLanes<Float>;
  forEachStep<2 * kStep, Float, Float>(tile, [](Float* out, const Float* a, const Float* b) {
    const auto aRe = unzip<0>(load(a), load(a + kStep));
    const auto aIm = unzip<1>(load(a), load(a + kStep));
    const auto bRe = unzip<0>(load(b), load(b + kStep));
    const auto bIm = unzip<1>(load(b), load(b + kStep));
    const auto re = aRe * bRe - aIm * bIm;
    const auto im = aRe * bIm + aIm * bRe;
    store(out, zip<0>(re, im));
    store(out + kStep, zip<1>(re, im));
  });
}

}  // namespace

Value applyIn(Pipeline& pipeline, DType compute, Loop loop, Value a, Value b, const void* context) {
  const Value left = cast(pipeline, a, compute);
  const Value right = a.step == b.step ? left : cast(pipeline, b, compute);
  return cast(pipeline, pipeline.apply(loop, compute, {left, right}, context), a.dtype);
}

Value add(Pipeline& pipeline, Value a, Value b) { return partwise<lane_ops::Sum, Wrapping>(pipeline, a, b); }
Value subtract(Pipeline& pipeline, Value a, Value b) { return partwise<std::minus<>, Wrapping>(pipeline, a, b); }
Value maximum(Pipeline& pipeline, Value a, Value b) { return partwise<lane_ops::Maximum, Exact>(pipeline, a, b); }
Value minimum(Pipeline& pipeline, Value a, Value b) { return partwise<lane_ops::Minimum, Exact>(pipeline, a, b); }

Value multiply(Pipeline& pipeline, Value a, Value b) {
  const DType compute = computeType(a.dtype);
  Loop loop =
      withElementType(compute, []<class T>(T) -> Loop { return binaryLoop<Wrapping<T>, Multiply, kUnroll<T>>; });
  if (compute == DType::Complex64) loop = onBothParts<multiplyComplex<float>>;
  if (compute == DType::Complex128) loop = onBothParts<multiplyComplex<double>>;
  return applyIn(pipeline, compute, loop, a, b);
}

}  // namespace tensorcast
