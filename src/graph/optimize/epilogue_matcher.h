#pragma once

#include <cmath>

#include "graph/optimize/dataflow.h"
#include "graph/optimize/fused_layers.h"

namespace tensorcast {

/// Whether a product of two constants may stand for multiplying by one and then the other.
inline bool staysInRange(float a, float b) { return a == 0 || b == 0 || std::isnormal(a * b); }

/// Absorbs the elementwise steps after a layer's step into its epilogue, and gives the step that replaces them all.
/// `channels` is the shape of the output's last axes, which the weights make. Unless the layer reassociates, it takes
/// only what keeps the bits of separate steps.
Step& absorbEpilogue(const Plan& plan, Dataflow& flow, Step& step, Layer& layer, const Shape& channels);

}  // namespace tensorcast
