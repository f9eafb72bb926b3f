#pragma once

#include <cstddef>

/// Transposes between a few planes and their interleaved form, such as an image's colours and its pixels.
namespace tensorcast {

inline constexpr size_t kMostInterleaved = 4;

/// Each moves `vectors` vectors of 2 or more planes. The planes are `stride` bytes apart, and hold elements of `width`
/// bytes.
void interleave(void* out, const void* in, size_t stride, size_t planes, size_t width, size_t vectors);
void deinterleave(void* out, size_t stride, const void* in, size_t planes, size_t width, size_t vectors);

}  // namespace tensorcast
