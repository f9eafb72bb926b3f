#include "kernels/elementwise/unary.h"

#include "kernels/elementwise/cast.h"
#include "numeric/complex.h"
#include "numeric/elementary.h"

namespace tensorcast {
namespace {

using complex::Complex;
using enum DType;

template <auto kFunction>
void complexLoop(const Tile& tile) {
  using Out = decltype(kFunction(Complex{}));
  forEachStep<1, Out, Complex>(tile, [](Out* out, const Complex* z, const Complex*) { *out = kFunction(*z); });
}

Value applyIn(Pipeline& pipeline, DType compute, Loop loop, Value x) {
  return cast(pipeline, pipeline.apply(loop, compute, {cast(pipeline, x, compute)}), x.dtype);
}

Value byPrecision(Pipeline& pipeline, Value x, Loop onFloat, Loop onDouble, Loop onComplex) {
  if (kComplex.has(x.dtype)) return applyIn(pipeline, Complex128, onComplex, x);
  return x.dtype == Float64 ? applyIn(pipeline, Float64, onDouble, x) : applyIn(pipeline, Float32, onFloat, x);
}

template <class Function>
Value floatFunction(Pipeline& pipeline, Value x, Function /*function*/, Loop onComplex = nullptr) {
  return byPrecision(pipeline, x, unaryLoop<float, Function>, unaryLoop<double, Function>, onComplex);
}

template <class Function, class Float>
void stagedLoop(const Tile& tile) {
  simd::mapInStages<Function>(tile.output<Float>(), tile.input<Float>(0), tile.count);
}

template <class Function>
Value stagedFunction(Pipeline& pipeline, Value x, Loop onComplex) {
  return byPrecision(pipeline, x, stagedLoop<Function, float>, stagedLoop<Function, double>, onComplex);
}

struct Negate {
  template <class V>
  TC_INLINE V operator()(V x) const {
    return -x;
  }
};

struct Absolute {
  template <class V>
  TC_INLINE V operator()(V x) const {
    return simd::abs(x);
  }
};

struct FlipHalfSign {
  TC_INLINE simd::Vec<uint16_t> operator()(simd::Vec<uint16_t> x) const { return x ^ 0x8000; }
};

struct ClearHalfSign {
  TC_INLINE simd::Vec<uint16_t> operator()(simd::Vec<uint16_t> x) const { return x & 0x7fff; }
};

}  // namespace

Value negate(Pipeline& pipeline, Value x) {
  Loop loop = withElementType(x.dtype, []<class T>(T) -> Loop { return unaryLoop<Wrapping<T>, Negate>; });
  if (kHalves.has(x.dtype)) loop = unaryLoop<uint16_t, FlipHalfSign>;
  if (x.dtype == Complex64) loop = onBothParts<unaryLoop<float, Negate>>;
  if (x.dtype == Complex128) loop = onBothParts<unaryLoop<double, Negate>>;
  return pipeline.apply(loop, x.dtype, {x});
}

Value absolute(Pipeline& pipeline, Value x) {
  if (kComplex.has(x.dtype)) {
    const Value size = pipeline.apply(complexLoop<complex::abs>, Float64, {cast(pipeline, x, Complex128)});
    return cast(pipeline, size, realType(x.dtype));
  }
  const Loop loop = withElementType(x.dtype, []<class T>(T) -> Loop {
    if constexpr (std::is_signed_v<T>) {
      return unaryLoop<T, Absolute>;
    } else {
      return nullptr;
    }
  });
  return pipeline.apply(kHalves.has(x.dtype) ? unaryLoop<uint16_t, ClearHalfSign> : loop, x.dtype, {x});
}

Value floor(Pipeline& pipeline, Value x) {
  return floatFunction(pipeline, x, [](auto v) { return __builtin_elementwise_floor(v); });
}

Value ceil(Pipeline& pipeline, Value x) {
  return floatFunction(pipeline, x, [](auto v) { return __builtin_elementwise_ceil(v); });
}

Value roundHalfToEven(Pipeline& pipeline, Value x) {
  if (isInteger(x.dtype)) return x;
  return floatFunction(pipeline, x, [](auto v) { return __builtin_elementwise_nearbyint(v); });
}

Value sqrt(Pipeline& pipeline, Value x) {
  return floatFunction(pipeline, x, [](auto v) { return __builtin_elementwise_sqrt(v); }, complexLoop<complex::sqrt>);
}

Value exp(Pipeline& pipeline, Value x) { return stagedFunction<simd::Exp>(pipeline, x, complexLoop<complex::exp>); }

Value log(Pipeline& pipeline, Value x) { return stagedFunction<simd::Log>(pipeline, x, complexLoop<complex::log>); }

Value tanh(Pipeline& pipeline, Value x) { return stagedFunction<simd::Tanh>(pipeline, x, complexLoop<complex::tanh>); }

Value sigmoid(Pipeline& pipeline, Value x) {
  return stagedFunction<simd::Sigmoid>(pipeline, x, complexLoop<complex::sigmoid>);
}

}  // namespace tensorcast
