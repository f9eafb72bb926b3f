#include "numeric/string_hashes.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tensorcast {
namespace {

/// Takes up to eight bytes off the front, as a little-endian word.
uint64_t takeWord(std::string_view& bytes) {
  uint64_t word = 0;
  const size_t length = std::min(bytes.size(), sizeof word);
  std::memcpy(&word, bytes.data(), length);
  bytes.remove_prefix(length);
  return word;
}

struct SipState {
  uint64_t a, b, c, d;

  void round() {
    b = std::rotl(b, 13) ^ (a += b);
    d = std::rotl(d, 16) ^ (c += d);
    a = std::rotl(a, 32);
    b = std::rotl(b, 17) ^ (c += b);
    d = std::rotl(d, 21) ^ (a += d);
    c = std::rotl(c, 32);
  }

  void absorb(uint64_t word) {
    d ^= word;
    for (int i = 0; i < 2; ++i) round();
    a ^= word;
  }
};

}  // namespace

uint64_t murmurHash(std::string_view bytes) {
  constexpr uint64_t kSeed = 0xdecafcaffe;
  constexpr uint64_t kFactor = 0xc6a4a7935bd1e995;
  const auto stir = [](uint64_t x) { return x ^ (x >> 47); };
  uint64_t hash = kSeed ^ (bytes.size() * kFactor);
  while (bytes.size() >= 8) hash = (hash ^ (stir(takeWord(bytes) * kFactor) * kFactor)) * kFactor;
  if (!bytes.empty()) hash = (hash ^ takeWord(bytes)) * kFactor;
  return stir(stir(hash) * kFactor);
}

uint64_t sipHash(std::string_view bytes, const uint64_t* key) {
  // The constants spell "somepseudorandomlygeneratedbytes".
  SipState state{key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d, key[0] ^ 0x6c7967656e657261,
                 key[1] ^ 0x7465646279746573};
  const uint64_t length = bytes.size();
  while (bytes.size() >= 8) state.absorb(takeWord(bytes));
  state.absorb(takeWord(bytes) | length << 56);
  state.c ^= 0xff;
  for (int i = 0; i < 4; ++i) state.round();
  return state.a ^ state.b ^ state.c ^ state.d;
}

}  // namespace tensorcast
