#pragma once

#include <cstddef>

namespace tensorcast {

inline constexpr size_t kCrcBlockBytes = 16;
/// The degree of the polynomial that `foldCrc32c` divides by.
inline constexpr size_t kCrcRemainderBlocks = 209;

/// Changes the last kCrcRemainderBlocks of `count` blocks so that, from a state of zero, they have the CRC-32C that all
/// the blocks had. The others are left spoiled.
void foldCrc32c(std::byte* blocks, size_t count);

}  // namespace tensorcast
