#pragma once

#include <optional>

#include "kernels/integer/products.h"

/// `i32x4.relaxed_dot_i8x16_i7x16_add_s` promises a result only if one operand is below 128. An engine must treat the
/// others in one way, though, and on a processor with a dot product of bytes that way is exact.
namespace tensorcast {

/// The relaxed kernel. Tests put other engines' in its place.
extern void (*multiplyBytes)(const ByteProduct& product);

/// The dtype that `multiplyBytes` takes rows as, int8 or uint8, if its sums are exact for all of them.
std::optional<DType> exactByteType();

}  // namespace tensorcast
