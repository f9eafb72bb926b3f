#pragma once

#include <wasm_simd128.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#define TC_INLINE inline __attribute__((always_inline))
#define TC_UNROLL _Pragma("clang loop unroll(full)")

/// Typed views of v128_t, so that one template serves every lane type. They convert to and from it implicitly.
namespace tensorcast::simd {

template <class T>
using Vec __attribute__((vector_size(16))) = T;

using F32 = Vec<float>;
using F64 = Vec<double>;
using I32 = Vec<int32_t>;
using U32 = Vec<uint32_t>;
using U64 = Vec<uint64_t>;
using U8 = Vec<uint8_t>;

template <class T>
inline constexpr size_t kLanes = 16 / sizeof(T);

template <class V>
using Lane = std::remove_cvref_t<decltype(std::declval<V>()[0])>;

/// The unsigned integer as wide as T.
template <class T>
using Bits = std::conditional_t<
    sizeof(T) == 8, uint64_t,
    std::conditional_t<sizeof(T) == 4, uint32_t, std::conditional_t<sizeof(T) == 2, uint16_t, uint8_t>>>;

/// The same bits as lanes of T.
template <class T, class V>
TC_INLINE Vec<T> as(V vector) {
  return __builtin_bit_cast(Vec<T>, vector);
}

template <class V>
TC_INLINE auto bitsOf(V vector) {
  return as<Bits<Lane<V>>>(vector);
}

template <class T>
TC_INLINE Vec<T> load(const T* from) {
  return as<T>(wasm_v128_load(from));
}

template <class V>
TC_INLINE void store(void* to, V vector) {
  wasm_v128_store(to, as<int32_t>(vector));
}

template <class T>
TC_INLINE Vec<T> splat(T value) {
  return as<T>(Vec<Bits<T>>{} + std::bit_cast<Bits<T>>(value));
}

/// a * b + sum. Only in the module of relaxed kernels may it round once, and not twice.
template <class V>
TC_INLINE V multiplyAdd(V a, V b, V sum) {
#ifdef __wasm_relaxed_simd__
  if constexpr (std::is_same_v<Lane<V>, float>) return wasm_f32x4_relaxed_madd(a, b, sum);
#endif
  return sum + a * b;
}

/// Keeps LLVM from deriving a pointer from a counter, or making one for each offset, which costs registers.
template <class T>
TC_INLINE void advance(T*& pointer, size_t elements) {
  pointer = reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(pointer) + elements * sizeof(T));  // NOLINT
  asm("" : "+r"(pointer));
}

/// Writes compute(read) for `count` elements, where read(array) gives a vector or a number at the same position.
template <class T, class Compute>
TC_INLINE void mapElements(T* out, size_t count, Compute compute) {
  size_t i = 0;
  for (; i + kLanes<T> <= count; i += kLanes<T>) store(out + i, compute([i](const T* in) { return load(in + i); }));
  for (; i < count; ++i) out[i] = compute([i](const T* in) { return in[i]; });
}

/// Lanes of `a` where the mask is set, and of `b` elsewhere.
template <class Mask, class V>
TC_INLINE V select(Mask mask, V a, V b) {
  return as<Lane<V>>(wasm_v128_bitselect(a, b, mask));
}

/// `a < b`. Wasm has no unsigned form of it for 64-bit lanes.
template <class V>
TC_INLINE auto less(V a, V b) {
  if constexpr (std::is_same_v<Lane<V>, uint64_t>) {
    V sign = splat(uint64_t{1} << 63);
    // Otherwise LLVM recognizes the comparison, and does it a lane at a time.
    asm("" : "+r"(sign));
    return as<int64_t>(a ^ sign) < as<int64_t>(b ^ sign);
  } else {
    return a < b;
  }
}

/// One instruction on x86, unlike wasm's float min and max. An unordered pair gives `a`.
template <class V>
TC_INLINE V min(V a, V b) {
  if constexpr (std::is_same_v<Lane<V>, float>) return wasm_f32x4_pmin(a, b);
  if constexpr (std::is_same_v<Lane<V>, double>) return wasm_f64x2_pmin(a, b);
  return less(b, a) ? b : a;
}

template <class V>
TC_INLINE V max(V a, V b) {
  if constexpr (std::is_same_v<Lane<V>, float>) return wasm_f32x4_pmax(a, b);
  if constexpr (std::is_same_v<Lane<V>, double>) return wasm_f64x2_pmax(a, b);
  return less(a, b) ? b : a;
}

/// `value`, but NaN in the lanes where `source` is.
template <class V>
TC_INLINE V withNanFrom(V value, V source) {
  if constexpr (std::is_integral_v<Lane<V>>) return value;
  return as<Lane<V>>(wasm_v128_or(value, source != source));  // NOLINT(misc-redundant-expression)
}

template <class V>
TC_INLINE V abs(V x) {
  return __builtin_elementwise_abs(x);
}

template <class V>
TC_INLINE V trunc(V x) {
  return __builtin_elementwise_trunc(x);
}

template <class V>
TC_INLINE V sqrt(V x) {
  return __builtin_elementwise_sqrt(x);
}

/// `magnitude`, whose sign bits are clear, with the signs of `sign`.
template <class V>
TC_INLINE V withSignOf(V magnitude, V sign) {
  return as<Lane<V>>(bitsOf(magnitude) | (bitsOf(sign) & bitsOf(splat<Lane<V>>(-0.0))));
}

namespace detail {

template <size_t kHalf, class V, size_t... kLane>
TC_INLINE V zip(V a, V b, std::index_sequence<kLane...> /*lanes*/) {
  constexpr size_t kCount = sizeof...(kLane);
  return __builtin_shufflevector(a, b, (kHalf * kCount / 2 + kLane / 2 + kLane % 2 * kCount)...);
}

template <size_t kParity, class V, size_t... kLane>
TC_INLINE V unzip(V a, V b, std::index_sequence<kLane...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (2 * kLane + kParity)...);
}

}  // namespace detail

/// Interleaves the low (0) or high (1) halves of two vectors.
template <size_t kHalf, class V>
TC_INLINE V zip(V a, V b) {
  return detail::zip<kHalf>(a, b, std::make_index_sequence<kLanes<Lane<V>>>());
}

/// The even (0) or odd (1) lanes of two vectors.
template <size_t kParity, class V>
TC_INLINE V unzip(V a, V b) {
  return detail::unzip<kParity>(a, b, std::make_index_sequence<kLanes<Lane<V>>>());
}

/// Transposes a square of vectors in place.
template <class V, size_t kCount>
TC_INLINE void transpose(V (&rows)[kCount]) {
  TC_UNROLL for (size_t round = 1; round < kCount; round *= 2) {
    V zipped[kCount];
    TC_UNROLL for (size_t i = 0; i < kCount / 2; ++i) {
      zipped[2 * i] = zip<0>(rows[i], rows[i + kCount / 2]);
      zipped[2 * i + 1] = zip<1>(rows[i], rows[i + kCount / 2]);
    }
    TC_UNROLL for (size_t i = 0; i < kCount; ++i) rows[i] = zipped[i];
  }
}

/// Four integers of up to 32 bits, extended to 32.
template <class T>
TC_INLINE I32 loadExtended(const T* from) {
  if constexpr (std::is_same_v<T, int8_t>) {
    return wasm_i32x4_extend_low_i16x8(wasm_i16x8_extend_low_i8x16(wasm_v128_load32_zero(from)));
  } else if constexpr (std::is_same_v<T, uint8_t>) {
    return wasm_u32x4_extend_low_u16x8(wasm_u16x8_extend_low_u8x16(wasm_v128_load32_zero(from)));
  } else if constexpr (std::is_same_v<T, int16_t>) {
    return wasm_i32x4_load16x4(from);
  } else if constexpr (std::is_same_v<T, uint16_t>) {
    return wasm_u32x4_load16x4(from);
  } else {
    return wasm_v128_load(from);
  }
}

/// One vector of Float, converted from as many narrower or equally wide numbers, each rounded once.
template <class Float, class T>
TC_INLINE Vec<Float> loadAs(const T* from) {
  if constexpr (std::is_same_v<Float, T>) {
    return load(from);
  } else if constexpr (sizeof(T) == 8) {
    return F64{static_cast<double>(from[0]), static_cast<double>(from[1])};
  } else if constexpr (std::is_same_v<Float, float>) {
    if constexpr (std::is_same_v<T, uint32_t>) return wasm_f32x4_convert_u32x4(loadExtended(from));
    I32 extended = loadExtended(from);
    // If LLVM knows that the lanes are not negative it picks the unsigned conversion, which x86 lacks.
    if constexpr (std::is_unsigned_v<T>) asm("" : "+r"(extended));
    return wasm_f32x4_convert_i32x4(extended);
  } else {
    static_assert(sizeof(T) == 4);
    const v128_t pair = wasm_v128_load64_zero(from);
    if constexpr (std::is_same_v<T, float>) return wasm_f64x2_promote_low_f32x4(pair);
    if constexpr (std::is_same_v<T, uint32_t>) return wasm_f64x2_convert_low_u32x4(pair);
    return wasm_f64x2_convert_low_i32x4(pair);
  }
}

/// The low (0) or high (1) pair of four floats, as doubles.
template <size_t kHalf>
TC_INLINE F64 widen(F32 x) {
  return wasm_f64x2_promote_low_f32x4(kHalf == 0 ? x : __builtin_shufflevector(x, x, 2, 3, 2, 3));
}

/// Two pairs of doubles, rounded to four floats.
TC_INLINE F32 narrowed(F64 low, F64 high) {
  return wasm_i64x2_shuffle(wasm_f32x4_demote_f64x2_zero(low), wasm_f32x4_demote_f64x2_zero(high), 0, 2);
}

/// The layout of float or double.
template <class Float>
struct FloatTraits {
  static constexpr bool kSingle = sizeof(Float) == 4;
  static constexpr int kMantissaBits = kSingle ? 23 : 52;
  static constexpr Bits<Float> kBias = kSingle ? 127 : 1023;
  static constexpr Bits<Float> kOne = kBias << kMantissaBits;
  static constexpr Bits<Float> kExponentMask = (2 * kBias + 1) << kMantissaBits;
  static constexpr Bits<Float> kMantissaMask = (Bits<Float>{1} << kMantissaBits) - 1;
  /// Adding this rounds a small number to an integer, and leaves that integer in the low bits.
  static constexpr Float kRounder = 3 * static_cast<Float>(Bits<Float>{1} << (kMantissaBits - 1));
};

/// The number in [0, 1) whose binary fraction is `mantissa`.
template <class Float>
TC_INLINE Vec<Float> fractionFrom(Vec<Bits<Float>> mantissa) {
  return as<Float>(mantissa | FloatTraits<Float>::kOne) - 1;
}

}  // namespace tensorcast::simd
