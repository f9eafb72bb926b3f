#pragma once

#include "graph/plan.h"

namespace tensorcast {

/// Rewrites a plan's steps before they are scheduled. The results keep their bits unless it `reassociates`.
void optimize(Plan& plan, ConstantCache& constants, bool reassociates);

}  // namespace tensorcast
