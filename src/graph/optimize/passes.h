#pragma once

#include "graph/optimize/dataflow.h"

/// Rewrites for loaded models. Each looks for its pattern around one step, and leaves the plan alone if it is not
/// there.
namespace tensorcast {

/// What `fuseGelu` leaves, which a layer may then absorb.
extern const OpDef kGelu;

// These run before layers are fused.
void fuseGelu(Dataflow& flow, Step& step);
void fuseLayerNorm(Dataflow& flow, Step& step);
void fuseAttention(Dataflow& flow, Step& step);

// These run after.
void fuseGates(Dataflow& flow, Step& step);
void batchSequenceProduct(Dataflow& flow, Step& step);

/// The step that picks a product's input out of a sequence, by an index that is not constant; or null.
const Step* sequencePickFor(const Dataflow& flow, const Step& product);

}  // namespace tensorcast
