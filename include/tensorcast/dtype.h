#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "tensorcast/float_format.h"

namespace tensorcast {

/// Numbered as in TensorFlow's DataType enum, which has no number for Float4E2M1FN.
enum class DType : uint8_t {
  Invalid,
  Float32,
  Float64,
  Int32,
  UInt8,
  Int16,
  Int8,
  String,
  Complex64,
  Int64,
  Bool,
  QInt8,
  QUInt8,
  QInt32,
  BFloat16,
  QInt16,
  QUInt16,
  UInt16,
  Complex128,
  Float16,
  Resource,
  Variant,
  UInt32,
  UInt64,
  Float8E5M2,
  Float8E4M3FN,
  Float8E4M3FNUZ,
  Float8E4M3B11FNUZ,
  Float8E5M2FNUZ,
  Int4,
  UInt4,
  Float4E2M1FN,
};

inline constexpr int kDTypeCount = 32;

enum class Kind : uint8_t { Other, Bool, Int, UInt, Float, Complex };

struct DTypeInfo {
  const char* name;
  Kind kind;
  uint8_t bits;
  /// The format of a float, or of each part of a complex number.
  const FloatFormat* format = nullptr;
};

extern const DTypeInfo kDTypeTable[kDTypeCount];

inline const DTypeInfo& info(DType dtype) { return kDTypeTable[static_cast<int>(dtype)]; }

/// Bytes per element. 4-bit types take a whole byte; strings have no fixed width and give 0.
inline size_t widthOf(DType dtype) { return (info(dtype).bits + 7U) / 8U; }

class DTypeSet {
 public:
  static_assert(kDTypeCount <= 64, "a set has a bit for each dtype");

  constexpr DTypeSet() = default;
  constexpr DTypeSet(std::initializer_list<DType> members) {
    for (const DType member : members) mask_ |= uint64_t{1} << static_cast<int>(member);
  }
  constexpr explicit DTypeSet(uint64_t mask) : mask_(mask) {}

  constexpr bool has(DType dtype) const { return ((mask_ >> static_cast<int>(dtype)) & 1U) != 0; }
  constexpr int size() const { return std::popcount(mask_); }
  constexpr uint64_t mask() const { return mask_; }
  constexpr DTypeSet operator|(DTypeSet other) const { return DTypeSet(mask_ | other.mask_); }
  constexpr DTypeSet operator-(DTypeSet other) const { return DTypeSet(mask_ & ~other.mask_); }

 private:
  uint64_t mask_ = 0;
};

inline constexpr DTypeSet kBool{DType::Bool};
inline constexpr DTypeSet kSigned{DType::Int8, DType::Int16, DType::Int32, DType::Int64};
inline constexpr DTypeSet kUnsigned{DType::UInt8, DType::UInt16, DType::UInt32, DType::UInt64};
inline constexpr DTypeSet kIntegers = kSigned | kUnsigned;
inline constexpr DTypeSet kHalves{DType::Float16, DType::BFloat16};
inline constexpr DTypeSet kFloats = kHalves | DTypeSet{DType::Float32, DType::Float64};
inline constexpr DTypeSet kComplex{DType::Complex64, DType::Complex128};
inline constexpr DTypeSet kReals = kIntegers | kFloats;
inline constexpr DTypeSet kArithmetic = kReals | kComplex;
inline constexpr DTypeSet kNibbles{DType::Int4, DType::UInt4};
inline constexpr DTypeSet kQuantized{DType::QInt8, DType::QUInt8, DType::QInt16, DType::QUInt16, DType::QInt32};
inline constexpr DTypeSet kTinyFloats{DType::Float8E5M2,        DType::Float8E4M3FN,   DType::Float8E4M3FNUZ,
                                      DType::Float8E4M3B11FNUZ, DType::Float8E5M2FNUZ, DType::Float4E2M1FN};
/// Created, cast and moved, but refused by arithmetic.
inline constexpr DTypeSet kStorage = kNibbles | kQuantized | kTinyFloats;
inline constexpr DTypeSet kNumeric = kBool | kArithmetic | kStorage;
inline constexpr DTypeSet kNumericOrString = kNumeric | DTypeSet{DType::String};

inline bool isInteger(DType dtype) { return info(dtype).kind == Kind::Int || info(dtype).kind == Kind::UInt; }

/// The dtype that arithmetic is done in: float32 for the narrower floats.
inline DType computeType(DType dtype) { return (kHalves | kTinyFloats).has(dtype) ? DType::Float32 : dtype; }

/// The dtype of each part of a complex dtype; any other dtype is its own.
DType realType(DType dtype);

/// The plain integer behind a `q` type; any other dtype is its own.
DType plainType(DType dtype);

/// The range of an integer dtype or bool.
int64_t integerMin(DType dtype);
uint64_t integerMax(DType dtype);

}  // namespace tensorcast
