// Wasm has no carry-less product, but a CRC is a remainder, which dividing by a multiple of its polynomial keeps.
// x^209 + x^144 + x^54 + x^39 + x^14 + 1 is such a multiple, and so is that with x^128 for x, which takes five
// exclusive ors for each vector.

#include "numeric/crc32c.h"

#include "numeric/simd.h"

namespace tensorcast {

void foldCrc32c(std::byte* blocks, size_t count) {
  constexpr size_t kLowerPowers[] = {144, 54, 39, 14, 0};
  for (; count > kCrcRemainderBlocks; --count, blocks += kCrcBlockBytes) {
    const v128_t leading = wasm_v128_load(blocks);
    TC_UNROLL for (const size_t power : kLowerPowers) {
      std::byte* const term = blocks + (kCrcRemainderBlocks - power) * kCrcBlockBytes;
      wasm_v128_store(term, wasm_v128_xor(wasm_v128_load(term), leading));
    }
  }
}

}  // namespace tensorcast
