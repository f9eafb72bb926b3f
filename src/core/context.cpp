#include "tensorcast/context.h"

namespace tensorcast {

void Context::run(Work work) const {
  if (work.grain == 0) work.grain = 1;
  if (scheduler_ != nullptr && work.count > work.grain) return scheduler_(work);
  if (work.count > 0) work.task(work.closure, 0, work.count, 0);
}

Context& mainContext() {
  static Context context;
  return context;
}

}  // namespace tensorcast
