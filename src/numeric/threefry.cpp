#include "numeric/generators.h"
#include "numeric/simd.h"

namespace tensorcast {
namespace {

using namespace simd;

constexpr uint32_t kKeyParity = 0x1BD11BDA;
constexpr int kRotations[8] = {13, 15, 26, 6, 17, 29, 16, 24};

/// Encrypts kCount independent words or vectors side by side, which hides each round's latency.
template <class Word, size_t kCount>
TC_INLINE void encrypt(Word (&x)[kCount], Word (&y)[kCount], uint64_t key) {
  const auto low = static_cast<uint32_t>(key);
  const auto high = static_cast<uint32_t>(key >> 32);
  const uint32_t keys[3] = {low, high, low ^ high ^ kKeyParity};
  TC_UNROLL for (uint32_t group = 0; group <= 5; ++group) {
    TC_UNROLL for (size_t i = 0; i < kCount; ++i) {
      x[i] += keys[group % 3];
      y[i] += keys[(group + 1) % 3] + group;
    }
    if (group == 5) break;
    TC_UNROLL for (size_t round = 0; round < 4; ++round) {
      const int rotation = kRotations[group % 2 * 4 + round];
      TC_UNROLL for (size_t i = 0; i < kCount; ++i) {
        x[i] += y[i];
        y[i] = ((y[i] << rotation) | (y[i] >> (32 - rotation))) ^ x[i];
      }
    }
  }
}

}  // namespace

std::array<uint32_t, 2> threeFryBlock(const RandomStream& stream) {
  uint32_t x[1] = {static_cast<uint32_t>(stream.counterLow)};
  uint32_t y[1] = {static_cast<uint32_t>(stream.counterLow >> 32)};
  encrypt(x, y, stream.key);
  return {x[0], y[0]};
}

size_t threeFryBlocks(const RandomStream& stream, uint32_t* out, size_t blocks) {
  const uint64_t key = stream.key;
  const U32 high = splat(static_cast<uint32_t>(stream.counterLow >> 32));
  U32 low = U32{0, 1, 2, 3} + static_cast<uint32_t>(stream.counterLow);
  size_t done = 0;
  for (; done + 8 <= blocks; done += 8, out += 16, low += 8) {
    U32 x[2] = {low, low + 4};
    U32 y[2] = {high, high};
    encrypt(x, y, key);
    TC_UNROLL for (size_t i = 0; i < 2; ++i) {
      store(out + 8 * i, zip<0>(x[i], y[i]));
      store(out + 8 * i + 4, zip<1>(x[i], y[i]));
    }
  }
  return done;
}

}  // namespace tensorcast
