#include "tensorcast/context.h"

namespace tensorcast {

void Context::run(size_t count, size_t /*grain*/, const void* closure, Task task) const {
  if (count > 0) task(closure, 0, count, threads_ - 1);
}

Context& mainContext() {
  static Context context;
  return context;
}

}  // namespace tensorcast
