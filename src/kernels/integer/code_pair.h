#pragma once

#include "kernels/integer/codes.h"

namespace tensorcast {

/// The codes of one pair of one panel, in the order of the two vectors that a product takes.
struct CodePair {
  I16 left, right;
};

/// A byte of 4-bit codes has one of the left vector in its low half, and one of the right in its high half.
TC_INLINE void storePair(std::byte* to, size_t bits, const CodePair& pair) {
  if (bits == 16) {
    simd::store(to, pair.left);
    simd::store(to + sizeof(I16), pair.right);
  } else if (bits == 8) {
    simd::store(to, wasm_i8x16_narrow_i16x8(pair.left, pair.right));
  } else {
    const I16 both = (pair.left & 15) | ((pair.right & 15) << 4);
    wasm_v128_store64_lane(to, wasm_u8x16_narrow_i16x8(both, both), 0);
  }
}

TC_INLINE CodePair loadPair(const std::byte* from, size_t bits) {
  if (bits == 16) return {wasm_v128_load(from), wasm_v128_load(from + sizeof(I16))};
  const I16 first = wasm_i16x8_load8x8(from);
  return bits == 8 ? CodePair{first, wasm_i16x8_load8x8(from + kCodeLanes)} : CodePair{first << 12 >> 12, first >> 4};
}

}  // namespace tensorcast
