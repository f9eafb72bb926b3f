#include "numeric/fingerprint.h"

#include <bit>
#include <cstring>
#include <utility>

namespace tensorcast {
namespace {

using std::rotr;

constexpr uint64_t kFirstPrime = 0xc3a5c85c97cb3127;
constexpr uint64_t kSecondPrime = 0xb492b66fbe98f273;
constexpr uint64_t kThirdPrime = 0x9ae16a3b2f90404f;

template <class Word = uint64_t>
uint64_t wordAt(const char* at) {
  Word word;
  std::memcpy(&word, at, sizeof word);
  return word;
}

uint64_t stir(uint64_t x) { return x ^ (x >> 47); }

uint64_t mix(uint64_t a, uint64_t b, uint64_t factor) { return stir((b ^ stir((a ^ b) * factor)) * factor) * factor; }

uint64_t hashShort(const char* start, size_t length, uint64_t factor) {
  const char* end = start + length;
  if (length >= 8) {
    const uint64_t head = wordAt(start) + kThirdPrime;
    const uint64_t tail = wordAt(end - 8);
    return mix(rotr(tail, 37) * factor + head, (rotr(head, 25) + tail) * factor, factor);
  }
  if (length >= 4) return mix(length + (wordAt<uint32_t>(start) << 3), wordAt<uint32_t>(end - 4), factor);
  if (length == 0) return kThirdPrime;
  const uint64_t front = wordAt<uint8_t>(start) + (wordAt<uint8_t>(start + length / 2) << 8);
  const uint64_t back = length + (wordAt<uint8_t>(end - 1) << 2);
  return stir(front * kThirdPrime ^ back * kFirstPrime) * kThirdPrime;
}

/// For 17 to 64 bytes.
uint64_t hashMedium(const char* start, size_t length, uint64_t factor) {
  const char* end = start + length;
  const uint64_t first = wordAt(start) * (length <= 32 ? kSecondPrime : kThirdPrime);
  const uint64_t second = wordAt(start + 8);
  const uint64_t last = wordAt(end - 8) * factor;
  const uint64_t outer = rotr(first + second, 43) + rotr(last, 30) + wordAt(end - 16) * kThirdPrime;
  const uint64_t ends = mix(outer, first + rotr(second + kThirdPrime, 18) + last, factor);
  if (length <= 32) return ends;
  const uint64_t third = wordAt(start + 16) * factor;
  const uint64_t fourth = wordAt(start + 24);
  const uint64_t inner = (outer + wordAt(end - 32)) * factor;
  return mix(rotr(third + fourth, 43) + rotr(inner, 30) + (ends + wordAt(end - 24)) * factor,
             third + rotr(fourth + first, 18) + inner, factor);
}

/// The state for longer inputs, which takes 64 bytes at a time.
struct LongHash {
  struct Pair {
    uint64_t low, high;
  };

  static Pair absorbHalf(const char* half, uint64_t a, uint64_t b) {
    a += wordAt(half);
    const uint64_t sum = a + wordAt(half + 8) + wordAt(half + 16);
    return {sum + wordAt(half + 24), rotr(b + a + wordAt(half + 24), 21) + rotr(sum, 44) + a};
  }

  void absorb(const char* block, uint64_t factor, uint64_t weight) {
    x = (rotr(x + y + v.low + wordAt(block + 8), 37) * factor) ^ (w.high * weight);
    y = rotr(y + v.high + wordAt(block + 48), 42) * factor + v.low * weight + wordAt(block + 40);
    z = rotr(z + w.low, 33) * factor;
    v = absorbHalf(block, v.high * factor, x + w.low);
    w = absorbHalf(block + 32, z + w.high, y + wordAt(block + 16));
    std::swap(z, x);
  }

  uint64_t x, y, z;
  Pair v{}, w{};
};

}  // namespace

uint64_t fingerprint(std::string_view bytes) {
  const char* start = bytes.data();
  const size_t length = bytes.size();
  if (length <= 64) return (length <= 16 ? hashShort : hashMedium)(start, length, kThirdPrime + 2 * uint64_t{length});
  constexpr uint64_t kSeed = 81;
  constexpr uint64_t kSecondSeed = kSeed * kSecondPrime + 113;
  LongHash hash{kSeed * kThirdPrime + wordAt(start), kSecondSeed, stir(kSecondSeed * kThirdPrime + 113) * kThirdPrime};
  for (size_t at = 0; at + 64 < length; at += 64) hash.absorb(start + at, kSecondPrime, 1);
  auto& [x, y, z, v, w] = hash;
  const uint64_t factor = kSecondPrime + ((z & 0xff) << 1);
  w.low += (length - 1) % 64;
  v.low += w.low;
  w.low += v.low;
  hash.absorb(start + length - 64, factor, 9);
  return mix(mix(v.low, w.low, factor) + stir(y) * kFirstPrime + z, mix(v.high, w.high, factor) + x, factor);
}

}  // namespace tensorcast
