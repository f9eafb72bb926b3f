#pragma once

#include "ops/rules.h"

/// The type rules of ops that go between real and complex numbers.
namespace tensorcast {

inline constexpr DTypeSet kComplexParts{DType::Float32, DType::Float64};

constexpr DType complexType(DType parts) { return parts == DType::Float64 ? DType::Complex128 : DType::Complex64; }

inline constexpr TypeRule kComplexType{
    [](DType operands, DType) { return complexType(operands); },
    [](Message& reason, DType operands, DType) {
      reason.append("gives a complex number, and two {} parts make a {}.", {operands, complexType(operands)});
    },
};

inline constexpr TypeRule kRealType{
    [](DType operands, DType) { return realType(operands); },
    [](Message& reason, DType operands, DType target) {
      if (!kComplex.has(operands)) return kSameType.reason(reason, operands, target);
      reason.append("gives a real number, and each part of a {} is a {}.", {operands, realType(operands)});
    },
};

}  // namespace tensorcast
