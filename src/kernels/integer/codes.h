#pragma once

#include <algorithm>
#include <cstring>

#include "numeric/simd.h"
#include "tensorcast/dtype.h"

/// Quantized tensors hold codes of int8, uint8 or int16, each of which stands for scale * (code - zeroPoint).
namespace tensorcast {

using I16 = simd::Vec<int16_t>;

inline constexpr DTypeSet kCodeTypes{DType::Int8, DType::UInt8, DType::Int16};

/// Codes are read and written this many at a time, which is one vector of int16.
inline constexpr size_t kCodeLanes = simd::kLanes<int16_t>;

struct Codes {
  DType dtype;
  /// 0 for int16.
  int32_t zeroPoint = 0;

  bool isWide() const { return dtype == DType::Int16; }
  /// Taking this from a code, which flips its top bit, lets uint8 share the loops of int8.
  int32_t signedOffset() const { return dtype == DType::UInt8 ? 128 : 0; }
};

/// Calls visit(Code{}) with int16_t for wide codes, and with int8_t for both of the others.
template <class Visit>
TC_INLINE auto withCodeType(const Codes& codes, Visit visit) {
  return codes.isWide() ? visit(int16_t{}) : visit(int8_t{});
}

/// The low (0) or high (1) four of eight integers, extended to 32 bits.
template <size_t kHalf>
TC_INLINE simd::I32 extended(I16 x) {
  return kHalf == 0 ? wasm_i32x4_extend_low_i16x8(x) : wasm_i32x4_extend_high_i16x8(x);
}

TC_INLINE simd::F32 toFloats(simd::I32 x) { return wasm_f32x4_convert_i32x4(x); }

/// Eight codes from memory that ends at `end`. The lanes past it hold anything.
template <class Code>
TC_INLINE const Code* readable(const Code* from, const Code* end, Code (&spare)[kCodeLanes]) {
  if (from + kCodeLanes <= end) [[likely]] {
    return from;
  }
  for (size_t i = 0; i < kCodeLanes; ++i) spare[i] = from + i < end ? from[i] : 0;
  return spare;
}

/// Reads codes as their differences from the zero point.
template <class Code>
class CodeReader {
 public:
  TC_INLINE explicit CodeReader(const Codes& codes)
      : mask_(simd::splat<int16_t>(codes.dtype == DType::UInt8 ? UINT8_MAX : -1)),
        zeroPoint_(simd::splat(static_cast<int16_t>(codes.zeroPoint))) {}

  TC_INLINE I16 operator()(const Code* from) const {
    if constexpr (sizeof(Code) == 2) return wasm_v128_load(from);
    return (I16(wasm_i16x8_load8x8(from)) & mask_) - zeroPoint_;
  }

  /// Likewise, without reading at `end` or past it.
  TC_INLINE I16 operator()(const Code* from, const Code* end) const {
    Code spare[kCodeLanes];
    return (*this)(readable(from, end, spare));
  }

 private:
  I16 mask_, zeroPoint_;
};

/// The codes of a result, and the least and greatest of them that its activation lets through.
struct CodeRange : Codes {
  int32_t low, high;

  static CodeRange whole(const Codes& codes) {
    return {codes, static_cast<int32_t>(integerMin(codes.dtype)), static_cast<int32_t>(integerMax(codes.dtype))};
  }
};

/// Writes numbers of steps from the zero point as codes, rounded to nearest even and clamped. NaN gives the least code.
template <class Code>
class CodeWriter {
 public:
  TC_INLINE explicit CodeWriter(const CodeRange& range)
      : low_(simd::splat(static_cast<float>(range.low - range.zeroPoint))),
        rounder_(simd::splat(kRounder)),
        offset_(simd::splat(std::bit_cast<int32_t>(kRounder) - range.zeroPoint + range.signedOffset())),
        high_(simd::splat(static_cast<Code>(range.high - range.signedOffset()))),
        flip_(simd::splat(static_cast<Code>(range.signedOffset()))) {
    // Node 20 would build a constant again at each use.
    asm("" : "+r"(rounder_));
  }

  /// Eight signed codes that may still be above the range.
  TC_INLINE I16 round(simd::F32 first, simd::F32 second) const {
    return wasm_i16x8_narrow_i32x4(roundFour(first), roundFour(second));
  }

  /// Writes what `round` gave, eight codes to each address.
  TC_INLINE void write(Code* firstTo, I16 first, Code* secondTo, I16 second) const {
    if constexpr (sizeof(Code) == 2) {
      simd::store(firstTo, simd::min(first, high_));
      simd::store(secondTo, simd::min(second, high_));
    } else {
      const simd::Vec<Code> codes = bytes(first, second);
      wasm_v128_store64_lane(firstTo, codes, 0);
      wasm_v128_store64_lane(secondTo, codes, 1);
    }
  }

  /// Likewise, for sixteen in a row.
  TC_INLINE void write(Code* to, I16 first, I16 second) const {
    if constexpr (sizeof(Code) == 2) {
      write(to, first, to + kCodeLanes, second);
    } else {
      simd::store(to, bytes(first, second));
    }
  }

  /// Likewise, for at most eight.
  TC_INLINE void writeSome(Code* to, I16 codes, size_t count) const {
    Code spare[kCodeLanes];
    Code* const whole = count >= kCodeLanes ? to : spare;
    write(whole, codes, whole, codes);
    for (size_t i = 0; count < kCodeLanes && i < count; ++i) to[i] = spare[i];
  }

 private:
  static constexpr float kRounder = simd::FloatTraits<float>::kRounder;

  TC_INLINE simd::I32 roundFour(simd::F32 steps) const {
    return simd::as<int32_t>(simd::max(low_, steps) + rounder_) - offset_;
  }
  TC_INLINE simd::Vec<Code> bytes(I16 first, I16 second) const {
    return simd::min(simd::as<Code>(wasm_i8x16_narrow_i16x8(first, second)), high_) ^ flip_;
  }

  simd::F32 low_, rounder_;
  simd::I32 offset_;
  simd::Vec<Code> high_, flip_;
};

}  // namespace tensorcast
