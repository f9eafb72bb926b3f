#pragma once

#include <array>
#include <limits>

#include "kernels/pipeline/loop.h"
#include "numeric/narrow_float.h"

/// The single steps that casts are chained from.
namespace tensorcast::cast_loops {

using namespace simd;

template <class In>
void extendToInt32(const Tile& tile) {
  mapPointers<int32_t, In, 4>(tile, [](const In* in, const In*) { return loadExtended(in); });
}

inline void extendInt32ToInt64(const Tile& tile) {
  mapPointers<int64_t, int32_t>(tile, [](const int32_t* in, const int32_t*) { return wasm_i64x2_load32x2(in); });
}

template <class Float, class In>
void toFloat(const Tile& tile) {
  mapPointers<Float, In, 4>(tile, [](const In* in, const In*) { return loadAs<Float>(in); });
}

/// For the conversions that wasm has no lanes for. Floats saturate, and NaN gives 0.
template <class Out, class In>
void scalar(const Tile& tile) {
  forEachStep<1, Out, In>(tile, [](Out* out, const In* in, const In*) {
    if constexpr (std::is_same_v<Out, int64_t>) {
      *out = __builtin_wasm_trunc_saturate_s_i64_f64(*in);
    } else if constexpr (std::is_same_v<Out, uint64_t>) {
      *out = static_cast<Out>(__builtin_wasm_trunc_saturate_u_i64_f64(*in));
    } else {
      *out = static_cast<Out>(*in);
    }
  });
}

/// Pairs each element with a zero: real to complex, and also uint32 to 64 bits.
template <class Half>
void appendZero(const Tile& tile) {
  using Pair = std::array<Half, 2>;
  forEachStep<kLanes<Half>, Pair, Half>(tile, [](Pair* out, const Half* in, const Half*) {
    const Vec<Half> x = load(in);
    store(out, zip<0>(x, Vec<Half>{}));
    store(out + kLanes<Half> / 2, zip<1>(x, Vec<Half>{}));
  });
}

/// Keeps one of each pair: a part of a complex number, and also the low half of a 64-bit integer.
template <class Half, size_t kWhich>
void keepHalf(const Tile& tile) {
  using Pair = std::array<Half, 2>;
  mapPointers<Half, Pair>(tile, [](const Pair* in, const Pair*) {
    return unzip<kWhich, Vec<Half>>(wasm_v128_load(in), wasm_v128_load(in + kLanes<Half> / 2));
  });
}

/// Four doubles as 32-bit numbers.
template <class Out>
void fromFloat64(const Tile& tile) {
  mapPointers<Out, double>(tile, [](const double* in, const double*) {
    if constexpr (std::is_same_v<Out, float>) {
      return zip<0, U64>(wasm_f32x4_demote_f64x2_zero(load(in)), wasm_f32x4_demote_f64x2_zero(load(in + 2)));
    } else {
      // V8 builds the constants of wasm's own conversion anew at each use.
      const auto pair = [](F64 x) {
        using Limits = std::numeric_limits<Out>;
        const F64 number = wasm_v128_and(x, x == x);  // NOLINT(misc-redundant-expression)
        const F64 clamped = min(max(number, splat<double>(Limits::min())), splat<double>(Limits::max()));
        return as<uint32_t>(trunc(clamped) + FloatTraits<double>::kRounder);
      };
      return unzip<0>(pair(load(in)), pair(load(in + 2)));
    }
  });
}

struct TruncateToInt32 {
  TC_INLINE I32 operator()(F32 x) const { return wasm_i32x4_trunc_sat_f32x4(x); }
};

struct TruncateToUInt32 {
  TC_INLINE U32 operator()(F32 x) const { return wasm_u32x4_trunc_sat_f32x4(x); }
};

struct Unchanged {
  TC_INLINE I32 operator()(I32 x) const { return x; }
};

template <class Out>
struct LowBits {
  TC_INLINE I32 operator()(I32 x) const { return x & std::numeric_limits<Out>::max(); }
};

/// Narrows the int32 lanes that Prepare makes to 8 or 16 bits, saturating.
template <class Out, class In, class Prepare>
void narrow(const Tile& tile) {
  mapPointers<Out, In>(tile, [](const In* in, const In*) {
    const auto lanes = [in](size_t vector) { return Prepare{}(load(in + 4 * vector)); };
    if constexpr (std::is_same_v<Out, uint16_t>) return wasm_u16x8_narrow_i32x4(lanes(0), lanes(1));
    const v128_t low = wasm_i16x8_narrow_i32x4(lanes(0), lanes(1));
    if constexpr (sizeof(Out) == 2) return low;
    const v128_t high = wasm_i16x8_narrow_i32x4(lanes(2), lanes(3));
    return std::is_signed_v<Out> ? wasm_i8x16_narrow_i16x8(low, high) : wasm_u8x16_narrow_i16x8(low, high);
  });
}

struct ExtendNibble {
  TC_INLINE U8 operator()(U8 x) const { return (x ^ 8) - 8; }
};

struct WrapToNibble {
  TC_INLINE U8 operator()(U8 x) const { return x & 15; }
};

template <int8_t kMin>
struct SaturateToNibble {
  TC_INLINE U8 operator()(Vec<int8_t> x) const { return min(max(x, splat(kMin)), splat<int8_t>(kMin + 15)) & 15; }
};

template <const FloatFormat& kFormat>
void encodeFloat(const Tile& tile) {
  using Format = NarrowFloat<kFormat>;
  using Code = Format::Code;
  mapPointers<Code, float, 1>(tile, [](const float* in, const float*) -> v128_t {
    const v128_t low = Format::encode(load(in), load(in + 4));
    if constexpr (sizeof(Code) == 2) return low;
    return wasm_u8x16_narrow_i16x8(low, Format::encode(load(in + 8), load(in + 12)));
  });
}

template <const FloatFormat& kFormat>
void decodeFloat(const Tile& tile) {
  using Format = NarrowFloat<kFormat>;
  using Code = Format::Code;
  mapPointers<float, Code, sizeof(Code)>(tile,
                                         [](const Code* in, const Code*) { return Format::decode(loadExtended(in)); });
}

}  // namespace tensorcast::cast_loops
