#include "kernels/movement/swizzle.h"

#include <cstring>

#include "numeric/simd.h"

namespace tensorcast {

using namespace simd;

void swizzleChannels(uint8_t* out, const uint8_t* in, size_t pixels, size_t channels,
                     std::span<const int64_t> sources) {
  constexpr size_t kGroup = 4;
  constexpr size_t kVectorBytes = 16;
  const size_t width = sources.size();
  uint8_t picks[kVectorBytes] = {};
  for (size_t i = 0; i < kGroup * width; ++i) {
    const auto source = static_cast<size_t>(sources[i % width]);
    picks[i] = source < channels ? i / width * channels + source : UINT8_MAX;
  }
  const U8 order = load(picks);
  const U8 opaque = as<uint8_t>(order == UINT8_MAX);
  const auto swizzled = [&](const uint8_t* from) {
    return as<uint8_t>(wasm_i8x16_swizzle(load(from), order)) | opaque;
  };
  // A whole vector is read and written for each group, which the last pixels have no room for.
  for (; pixels >= kVectorBytes; pixels -= kGroup, in += kGroup * channels, out += kGroup * width) {
    store(out, swizzled(in));
  }
  for (; pixels > 0; --pixels, in += channels, out += width) {
    uint8_t pixel[kVectorBytes] = {};
    std::memcpy(pixel, in, channels);
    store(pixel, swizzled(pixel));
    std::memcpy(out, pixel, width);
  }
}

}  // namespace tensorcast
