#include "graph/optimize/dataflow.h"

#include <algorithm>

namespace tensorcast {

Dataflow::Dataflow(Plan& plan) : plan_(plan), uses_(plan.values.size()) {
  uint32_t stretch = 0;
  for (Step& step : plan.steps) {
    stretch_.push_back(stretch += step.isLoopPart() ? 1 : 0);
    for (const Slot input : step.inputs) {
      Uses& uses = uses_[input];
      if (uses.count < 2) uses.readers[uses.count] = &step;
      ++uses.count;
    }
    for (const Slot guard : step.guards) ++uses_[guard].count;
    if (isPlainOp(step)) uses_[step.outputs[0]].source = &step;
  }
  for (const Slot slot : plan.fetchSlots) ++uses_[slot].count;
  // A value that is fed as well as computed must stay in its slot.
  for (const Slot slot : plan.feedSlots) {
    if (slot != kNoSlot) uses_[slot].source = nullptr;
  }
}

Step* Dataflow::mergeable(Step* step, const Step& partner) const {
  if (step == nullptr || !isPlainOp(*step) || step->guards != partner.guards) return nullptr;
  const Step* const first = plan_.steps.data();
  return stretch_[step - first] == stretch_[&partner - first] ? step : nullptr;
}

Step* Dataflow::soleReader(Slot slot, const Step& partner) const {
  return uses_[slot].count == 1 ? mergeable(uses_[slot].readers[0], partner) : nullptr;
}

std::pair<Step*, Step*> Dataflow::twoReaders(Slot slot, const Step& partner) const {
  const Uses& uses = uses_[slot];
  if (uses.count != 2) return {};
  return {mergeable(uses.readers[0], partner), mergeable(uses.readers[1], partner)};
}

Step* Dataflow::soleSource(Slot slot, const Step& reader) const {
  return uses_[slot].count == 1 ? mergeable(uses_[slot].source, reader) : nullptr;
}

Step& Dataflow::merge(Step& kept, Step& absorbed) {
  kept.absorbed.push_back(absorbed.node);
  for (const NodeId node : absorbed.absorbed) kept.absorbed.push_back(node);
  Step& later = &absorbed > &kept ? absorbed : kept;
  Step& earlier = &absorbed > &kept ? kept : absorbed;
  if (&later != &kept) {
    kept.outputs = absorbed.outputs;
    std::swap(kept, absorbed);
  }
  earlier.outputs.clear();
  for (const Slot input : later.inputs) std::ranges::replace(uses_[input].readers, &earlier, &later);
  return later;
}

void Dataflow::compact() {
  std::erase_if(plan_.steps, [](const Step& step) { return step.kind == NodeKind::Op && step.outputs.empty(); });
}

}  // namespace tensorcast
