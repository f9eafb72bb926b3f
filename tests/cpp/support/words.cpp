#include "support/words.h"

#include <bit>

namespace tensorcast::test {
namespace {

uint32_t low(uint64_t pair) { return static_cast<uint32_t>(pair); }
uint32_t high(uint64_t pair) { return static_cast<uint32_t>(pair >> 32); }

std::array<uint32_t, 4> philox(uint64_t key, uint64_t counterLow, uint64_t counterHigh) {
  std::array x{low(counterLow), high(counterLow), low(counterHigh), high(counterHigh)};
  for (uint32_t round = 0; round < 10; ++round) {
    const uint64_t first = uint64_t{0xD2511F53} * x[0];
    const uint64_t second = uint64_t{0xCD9E8D57} * x[2];
    x = {high(second) ^ x[1] ^ (low(key) + round * 0x9E3779B9), low(second),
         high(first) ^ x[3] ^ (high(key) + round * 0xBB67AE85), low(first)};
  }
  return x;
}

std::array<uint32_t, 2> threeFry(uint64_t key, uint64_t counter) {
  constexpr int kRotations[] = {13, 15, 26, 6, 17, 29, 16, 24};
  const uint32_t schedule[] = {low(key), high(key), low(key) ^ high(key) ^ 0x1BD11BDA};
  std::array x{low(counter) + schedule[0], high(counter) + schedule[1]};
  for (uint32_t round = 1; round <= 20; ++round) {
    x[0] += x[1];
    x[1] = std::rotl(x[1], kRotations[(round - 1) % 8]) ^ x[0];
    if (round % 4 != 0) continue;
    x[0] += schedule[round / 4 % 3];
    x[1] += schedule[(round / 4 + 1) % 3] + round / 4;
  }
  return x;
}

}  // namespace

uint32_t wordOf(const RandomStream& stream, uint64_t index) {
  if (stream.algorithm == Algorithm::ThreeFry) return threeFry(stream.key, stream.counterLow + index / 2)[index % 2];
  const __uint128_t counter = (__uint128_t{stream.counterHigh} << 64) + stream.counterLow + index / 4;
  return philox(stream.key, static_cast<uint64_t>(counter), static_cast<uint64_t>(counter >> 64))[index % 4];
}

double thresholdOf(const RandomStream& stream, uint64_t index, bool isFloat64) {
  if (!isFloat64) return (wordOf(stream, index) >> 9) * 0x1p-23;
  const uint64_t bits = wordOf(stream, 2 * index) + (uint64_t{wordOf(stream, 2 * index + 1)} << 32);
  return static_cast<double>(bits >> 12) * 0x1p-52;
}

}  // namespace tensorcast::test
