#pragma once

#include "graph/optimize/dataflow.h"
#include "graph/optimize/fused_layers.h"

namespace tensorcast {

/// Absorbs the elementwise steps after a layer's step into its epilogue, and gives the step that replaces them all.
/// `channels` is the shape of the output's last axes, which the weights make. Unless the layer reassociates, it takes
/// only what keeps the bits of separate steps.
Step& absorbEpilogue(const Plan& plan, Dataflow& flow, Step& step, Layer& layer, const Shape& channels);

}  // namespace tensorcast
