#pragma once

#include "tensorcast/ops.h"

namespace tensorcast {

/// Runs an op that moves or compares strings on a uint64 handle for each, and turns the handles that come out back into
/// strings. The empty string's handle is 0, so zeros and padding need no rule of their own.
Results executeOnHandles(const OpDef& op, const Call& call);

}  // namespace tensorcast
