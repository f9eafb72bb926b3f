#pragma once

#include "tensorcast/ops.h"

namespace tensorcast {

/// What a plan takes for the value of a constant op. That of weights.widen stays narrow, as do views of it.
Results executeOnConstants(const OpDef& op, const Call& call);

}  // namespace tensorcast
