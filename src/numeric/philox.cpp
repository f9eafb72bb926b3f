#include "numeric/generators.h"
#include "numeric/simd.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr uint32_t kMultiplier0 = 0xD2511F53;
constexpr uint32_t kMultiplier1 = 0xCD9E8D57;
constexpr uint32_t kKeyStep0 = 0x9E3779B9;
constexpr uint32_t kKeyStep1 = 0xBB67AE85;
constexpr uint32_t kRounds = 10;

template <class Word>
struct Product {
  Word low, high;
};

TC_INLINE Product<uint32_t> multiply(uint32_t a, uint32_t multiplier) {
  const uint64_t product = uint64_t{a} * multiplier;
  return {static_cast<uint32_t>(product), static_cast<uint32_t>(product >> 32)};
}

TC_INLINE Product<U32> multiply(U32 a, U32 multiplier) {
  // Given the intrinsics, LLVM widens the multiplier outside the loop and uses i64x2.mul, which is half as fast.
  U32 first;
  U32 second;
  asm("local.get %1\n local.get %2\n i64x2.extmul_low_i32x4_u\n local.set %0" : "=r"(first) : "r"(a), "r"(multiplier));
  asm("local.get %1\n local.get %2\n i64x2.extmul_high_i32x4_u\n local.set %0"
      : "=r"(second)
      : "r"(a), "r"(multiplier));
  // Shuffles are the bottleneck, so the low halves are multiplied again instead of being picked out.
  return {a * multiplier, unzip<1>(first, second)};
}

template <class Word>
TC_INLINE void mix(Word (&x)[4], Product<Word> first, Product<Word> second, Word key0, Word key1) {
  x[0] = second.high ^ (x[1] ^ key0);
  x[1] = second.low;
  x[2] = first.high ^ (x[3] ^ key1);
  x[3] = first.low;
}

uint32_t lowWord(uint64_t pair) { return static_cast<uint32_t>(pair); }
uint32_t highWord(uint64_t pair) { return static_cast<uint32_t>(pair >> 32); }

}  // namespace

std::array<uint32_t, 4> philoxBlock(const RandomStream& stream) {
  uint32_t x[4] = {lowWord(stream.counterLow), highWord(stream.counterLow), lowWord(stream.counterHigh),
                   highWord(stream.counterHigh)};
  for (uint32_t round = 0; round < kRounds; ++round) {
    mix(x, multiply(x[0], kMultiplier0), multiply(x[2], kMultiplier1), lowWord(stream.key) + round * kKeyStep0,
        highWord(stream.key) + round * kKeyStep1);
  }
  return {x[0], x[1], x[2], x[3]};
}

size_t philoxBlocks(const RandomStream& stream, uint32_t* out, size_t blocks) {
  constexpr size_t kGroups = 2;
  constexpr size_t kBlocksAtOnce = 4 * kGroups;
  if (blocks < kBlocksAtOnce) return 0;
  U32 keys[kRounds][2];
  for (uint32_t round = 0; round < kRounds; ++round) {
    keys[round][0] = splat(lowWord(stream.key) + round * kKeyStep0);
    keys[round][1] = splat(highWord(stream.key) + round * kKeyStep1);
  }
  // Only the counter's lowest word varies, so one product in each of the first two rounds is the same for all blocks.
  const auto fixed0 = multiply(lowWord(stream.counterHigh), kMultiplier1);
  const auto fixed1 = multiply(fixed0.high ^ highWord(stream.counterLow) ^ lowWord(stream.key), kMultiplier0);
  keys[0][0] = splat(fixed1.low);
  keys[0][1] ^= highWord(stream.counterHigh);
  keys[1][0] ^= fixed0.low;
  keys[1][1] ^= fixed1.high;
  const U32 multiplier0 = splat(kMultiplier0);
  const U32 multiplier1 = splat(kMultiplier1);

  size_t done = 0;
  for (; done + kBlocksAtOnce <= blocks; done += kBlocksAtOnce) {
    U32 x[kGroups][4];
    TC_UNROLL for (uint32_t group = 0; group < kGroups; ++group) {
      const auto first = multiply(U32{0, 1, 2, 3} + (lowWord(stream.counterLow + done) + 4 * group), multiplier0);
      const auto second = multiply(first.high ^ keys[0][1], multiplier1);
      x[group][0] = second.high ^ keys[1][0];
      x[group][1] = second.low;
      x[group][2] = first.low ^ keys[1][1];
      x[group][3] = keys[0][0];
    }
    for (const auto* key = keys + 2; key < keys + kRounds; ++key) {
      TC_UNROLL for (auto& words : x) {
        mix(words, multiply(words[0], multiplier0), multiply(words[2], multiplier1), (*key)[0], (*key)[1]);
      }
    }
    TC_UNROLL for (auto& words : x) {
      transpose(words);
      TC_UNROLL for (const U32 block : words) store(std::exchange(out, out + 4), block);
    }
  }
  return done;
}

}  // namespace tensorcast
