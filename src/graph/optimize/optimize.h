#pragma once

#include "graph/plan.h"

namespace tensorcast {

/// Rewrites a plan's steps before they are scheduled. The results keep their bits unless it `reassociates`, in which
/// case the cache may also take over the graph's weights.
void optimize(Plan& plan, Graph& graph, ConstantCache& constants, bool reassociates);

}  // namespace tensorcast
