#pragma once

#include "graph/optimize/dataflow.h"

/// Rewrites for loaded models. Each looks for its pattern around one step, and leaves the plan alone if it is not
/// there.
namespace tensorcast {

/// What `fuseGelu` leaves, which a layer may then absorb.
extern const OpDef kGelu;
void fuseGelu(Dataflow& flow, Step& step);

}  // namespace tensorcast
