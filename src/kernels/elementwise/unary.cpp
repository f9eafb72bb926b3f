#include "kernels/elementwise/unary.h"

#include "kernels/elementwise/arithmetic.h"
#include "kernels/elementwise/cast.h"
#include "kernels/elementwise/precision.h"

namespace tensorcast {
namespace {

using enum DType;

template <class Function>
Value floatFunction(Pipeline& pipeline, Value x, Function /*function*/, Loop onComplex = nullptr) {
  return byPrecision(pipeline, x, unaryLoop<float, Function>, unaryLoop<double, Function>, onComplex);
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

struct Conjugate {
  template <class V>
  TC_INLINE V operator()(V z) const {
    return simd::zip<0>(simd::unzip<0>(z, z), -simd::unzip<1>(z, z));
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

Value truncate(Pipeline& pipeline, Value x) {
  return floatFunction(pipeline, x, [](auto v) { return simd::trunc(v); });
}

Value reciprocal(Pipeline& pipeline, Value x) { return divide(pipeline, number(pipeline, 1, x.dtype), x); }

Value reciprocalSqrt(Pipeline& pipeline, Value x) {
  if (kComplex.has(x.dtype)) return reciprocal(pipeline, sqrt(pipeline, x));
  return floatFunction(pipeline, x, [](auto v) { return 1 / simd::sqrt(v); });
}

Value sign(Pipeline& pipeline, Value x) {
  if (isInteger(x.dtype)) {
    return maximum(pipeline, minimum(pipeline, x, number(pipeline, 1, x.dtype)), number(pipeline, -1, x.dtype));
  }
  const auto ofFloat = []<class V>(V v) {
    return simd::withNanFrom(simd::select(v == 0, V{}, simd::withSignOf(V{} + 1, v)), v);
  };
  return floatFunction(pipeline, x, ofFloat, complexLoop<complex::sign>);
}

Value conjugate(Pipeline& pipeline, Value z) {
  if (!kComplex.has(z.dtype)) return z;
  const Loop loop =
      z.dtype == Complex64 ? onBothParts<unaryLoop<float, Conjugate>> : onBothParts<unaryLoop<double, Conjugate>>;
  return pipeline.apply(loop, z.dtype, {z});
}

}  // namespace tensorcast
