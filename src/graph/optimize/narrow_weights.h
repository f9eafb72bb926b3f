#pragma once

#include "graph/plan.h"
#include "tensorcast/session.h"

/// A plan starts with narrow weights in place of some of its float32 constants. No op but `gather` can read those.
namespace tensorcast {

/// Widens those that are not worth keeping narrow. The rest stop counting as constants, so that no pass reads them.
void chooseNarrowWeights(Plan& plan, Rounding rounding);

/// Widens those that no layer has taken, and makes them constants again.
void settleNarrowWeights(Plan& plan);

}  // namespace tensorcast
