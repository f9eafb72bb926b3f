#include "numeric/generators.h"
#include "numeric/simd.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr uint32_t kMultiplier0 = 0xD2511F53;
constexpr uint32_t kMultiplier1 = 0xCD9E8D57;
constexpr uint32_t kKeyStep0 = 0x9E3779B9;
constexpr uint32_t kKeyStep1 = 0xBB67AE85;
constexpr int kRounds = 10;

template <class Word>
struct Product {
  Word low, high;
};

TC_INLINE Product<uint32_t> multiply(uint32_t a, uint32_t multiplier) {
  const uint64_t product = uint64_t{a} * multiplier;
  return {static_cast<uint32_t>(product), static_cast<uint32_t>(product >> 32)};
}

TC_INLINE Product<U32> multiply(U32 a, uint32_t multiplier) {
  const U32 first = wasm_u64x2_extmul_low_u32x4(a, splat(multiplier));
  const U32 second = wasm_u64x2_extmul_high_u32x4(a, splat(multiplier));
  return {unzip<0>(first, second), unzip<1>(first, second)};
}

template <class Word>
TC_INLINE void round(Word (&x)[4], Word key0, Word key1) {
  const auto first = multiply(x[0], kMultiplier0);
  const auto second = multiply(x[2], kMultiplier1);
  x[0] = second.high ^ x[1] ^ key0;
  x[1] = second.low;
  x[2] = first.high ^ x[3] ^ key1;
  x[3] = first.low;
}

}  // namespace

std::array<uint32_t, 4> philoxBlock(const RandomStream& stream) {
  uint32_t x[4] = {static_cast<uint32_t>(stream.counterLow), static_cast<uint32_t>(stream.counterLow >> 32),
                   static_cast<uint32_t>(stream.counterHigh), static_cast<uint32_t>(stream.counterHigh >> 32)};
  const auto key0 = static_cast<uint32_t>(stream.key);
  const auto key1 = static_cast<uint32_t>(stream.key >> 32);
  for (uint32_t r = 0; r < kRounds; ++r) round(x, key0 + r * kKeyStep0, key1 + r * kKeyStep1);
  return {x[0], x[1], x[2], x[3]};
}

size_t philoxBlocks(const RandomStream& stream, uint32_t* out, size_t blocks) {
  size_t done = 0;
  for (; done + 4 <= blocks; done += 4, out += 16) {
    U32 x[4] = {U32{0, 1, 2, 3} + static_cast<uint32_t>(stream.counterLow + done),
                splat(static_cast<uint32_t>(stream.counterLow >> 32)), splat(static_cast<uint32_t>(stream.counterHigh)),
                splat(static_cast<uint32_t>(stream.counterHigh >> 32))};
    const auto key0 = static_cast<uint32_t>(stream.key);
    const auto key1 = static_cast<uint32_t>(stream.key >> 32);
    for (uint32_t r = 0; r < kRounds; ++r) round(x, splat(key0 + r * kKeyStep0), splat(key1 + r * kKeyStep1));
    transpose(x);
    TC_UNROLL for (size_t i = 0; i < 4; ++i) store(out + 4 * i, x[i]);
  }
  return done;
}

}  // namespace tensorcast
