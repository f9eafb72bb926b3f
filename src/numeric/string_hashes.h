#pragma once

#include <cstdint>
#include <string_view>

namespace tensorcast {

/// Austin Appleby's MurmurHash64A with TensorFlow's seed, which its oldest hashing op uses.
uint64_t murmurHash(std::string_view bytes);

/// SipHash-2-4, by Aumasson and Bernstein, under a key of two words. TensorFlow calls it the strong hash.
uint64_t sipHash(std::string_view bytes, const uint64_t* key);

}  // namespace tensorcast
