#pragma once

#include "kernels/integer/codes.h"
#include "ops/rules.h"

/// The attributes that the ops on quantized codes share.
namespace tensorcast {

/// One for each input that holds codes. Those left out are 0.
inline constexpr Attribute<Integers> kInputZeroPoints{"inputZeroPoints"};
/// What turns differences from the inputs' zero points into steps of the result. Those left out are 1.
inline constexpr Attribute<Numbers> kFactors{"factors"};
inline constexpr Attribute<int64_t> kZeroPoint{"zeroPoint"};
/// The least and the greatest code of the result, if they are not those of its dtype.
inline constexpr Attribute<Integers> kClamp{"clamp"};

/// Refuses a zero point that `dtype` does not hold, and for int16 any but 0.
Codes checkedCodes(DType dtype, int64_t zeroPoint);
Codes inputCodes(const Call& call, size_t index);
CodeRange outputCodes(const Call& call, DType dtype);
float factorOf(const Call& call, size_t index);

/// The dtype asked for, or else the input's.
extern const TypeRule kCodeType;

}  // namespace tensorcast
