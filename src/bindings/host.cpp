// The core's one call back into JavaScript. src/js/runtime/host.ts is its other end.

#include "ops/strings/host.h"

#include <emscripten/em_js.h>

// Gives the length of the result, which it writes only if there is room.
// clang-format off
EM_JS(size_t, transformInHost, (int number, const char* from, size_t length, char* out, size_t room), {
  return Module["transform"](number, from >>> 0, length, out >>> 0, room);
})
// clang-format on

namespace tensorcast {
namespace {

void transform(int function, std::string_view in, std::string& out) {
  out.resize(2 * in.size() + 16);
  size_t room = 0;
  while (out.size() > room) {
    room = out.size();
    out.resize(transformInHost(function, in.data(), in.size(), out.data(), room));
  }
}

[[maybe_unused]] const auto kInstalled = hostTransform = transform;

}  // namespace
}  // namespace tensorcast
