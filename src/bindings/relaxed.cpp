// Tells src/js/runtime/core/relaxed.ts where the exports of the second module go.

#include "kernels/relaxed/relaxed.h"

#include <emscripten/bind.h>

#include <string_view>

#include "bindings/channel.h"

namespace tensorcast {
namespace {

/// The position in the table of the kernel that the text names, or 0.
uint32_t relaxedSlot() {
  const std::string_view name = channel::text();
  if (name == "tiles") return reinterpret_cast<uintptr_t>(relaxedTiles);
  if (name == "depthwiseRow") return reinterpret_cast<uintptr_t>(relaxedDepthwiseRow);
  if (name == "blockTile") return reinterpret_cast<uintptr_t>(relaxedBlockTile);
  if (name == "byteTiles") return reinterpret_cast<uintptr_t>(relaxedByteTiles);
  if (name == "isPresent") return reinterpret_cast<uintptr_t>(relaxedIsPresent);
  return 0;
}

}  // namespace

EMSCRIPTEN_BINDINGS(relaxed) { emscripten::function("relaxedSlot", relaxedSlot); }

}  // namespace tensorcast
