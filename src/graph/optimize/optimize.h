#pragma once

#include "graph/plan.h"
#include "tensorcast/session.h"

namespace tensorcast {

/// Rewrites a plan's steps before they are scheduled. Unless the rounding is Eager, the cache may take over the graph's
/// weights.
void optimize(Plan& plan, Graph& graph, ConstantCache& constants, Rounding rounding);

}  // namespace tensorcast
