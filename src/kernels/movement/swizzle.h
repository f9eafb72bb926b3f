#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tensorcast {

/// Rearranges pixels of 1 to 4 bytes into pixels of 1 to 4. Each source names a channel, or past the last gives 255.
void swizzleChannels(uint8_t* out, const uint8_t* in, size_t pixels, size_t channels, std::span<const int64_t> sources);

}  // namespace tensorcast
