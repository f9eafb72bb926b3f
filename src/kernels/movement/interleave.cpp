#include "kernels/movement/interleave.h"

#include <algorithm>

#include "numeric/simd.h"

namespace tensorcast {
namespace {

using namespace simd;

/// A group has one vector for each plane. These are the bytes between a group's vectors, and between groups.
struct Steps {
  size_t vector, group;
};

/// Byte i of each output group is byte sources[i] of the input group.
template <size_t kPlanes>
void permuteGroups(uint8_t* out, Steps to, const uint8_t* in, Steps from, const uint8_t* sources, size_t groups) {
  for (size_t plane = 0; plane < kPlanes; ++plane) {
    // A swizzle gives zero for a byte that lies in another vector.
    U8 picks[kPlanes];
    TC_UNROLL for (size_t i = 0; i < kPlanes; ++i) picks[i] = load(sources + 16 * plane) - splat<uint8_t>(16 * i);
    for (size_t group = 0; group < groups; ++group) {
      U8 bytes{};
      TC_UNROLL for (size_t i = 0; i < kPlanes; ++i) {
        bytes |= as<uint8_t>(wasm_i8x16_swizzle(load(in + group * from.group + i * from.vector), picks[i]));
      }
      store(out + group * to.group + plane * to.vector, bytes);
    }
  }
}

void permute(void* out, const void* in, bool toPlanes, size_t stride, size_t planes, size_t width, size_t vectors) {
  if (vectors == 0) return;
  uint8_t sources[16 * kMostInterleaved];
  for (size_t planar = 0; planar < 16 * planes; ++planar) {
    const size_t interleaved = (planar % 16 & -width) * planes + planar / 16 * width + (planar & (width - 1));
    sources[toPlanes ? planar : interleaved] = static_cast<uint8_t>(toPlanes ? interleaved : planar);
  }
  const Steps apart{stride, 16};
  const Steps together{16, 16 * planes};
  constexpr decltype(&permuteGroups<2>) kLoops[] = {permuteGroups<2>, permuteGroups<3>, permuteGroups<4>};
  // Each plane is a pass of its own, so the passes are kept short enough for the cache.
  constexpr size_t kGroupsAtOnce = 128;
  const Steps to = toPlanes ? apart : together;
  const Steps from = toPlanes ? together : apart;
  for (size_t done = 0; done < vectors; done += kGroupsAtOnce) {
    kLoops[planes - 2](static_cast<uint8_t*>(out) + done * to.group, to,
                       static_cast<const uint8_t*>(in) + done * from.group, from, sources,
                       std::min(kGroupsAtOnce, vectors - done));
  }
}

}  // namespace

void interleave(void* out, const void* in, size_t stride, size_t planes, size_t width, size_t vectors) {
  permute(out, in, false, stride, planes, width, vectors);
}

void deinterleave(void* out, size_t stride, const void* in, size_t planes, size_t width, size_t vectors) {
  permute(out, in, true, stride, planes, width, vectors);
}

}  // namespace tensorcast
