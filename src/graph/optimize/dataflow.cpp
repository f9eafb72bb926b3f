#include "graph/optimize/dataflow.h"

#include <algorithm>
#include <cmath>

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

std::optional<float> Dataflow::scalarAt(const Step& step, size_t index) const {
  const Tensor* const value = constantIn(step.inputs[index]);
  if (value == nullptr || value->dtype != DType::Float32 || value->size() != 1) return {};
  if (value->shape.rank() > std::max(typeOf(step.inputs[1 - index]).shape.rank(), 0)) return {};
  return *value->data<float>();
}

std::optional<Dataflow::Scaling> Dataflow::scalingOf(const Step& step) const {
  if (is(&step, "negative")) return Scaling{step.inputs[0], -1};
  const bool divides = is(&step, "divide");
  if (!divides && !is(&step, "multiply")) return {};
  for (size_t index = divides ? 1 : 0; index < 2; ++index) {
    const auto number = scalarAt(step, index);
    if (number && std::isnormal(*number)) return Scaling{step.inputs[1 - index], divides ? 1.0 / *number : *number};
  }
  return {};
}

Step* Dataflow::replace(std::vector<Step*> members, const Replacement& replacement) {
  Step* const last = std::ranges::max(members);
  Step* const first = std::ranges::min(members);
  const auto has = [](const auto& list, auto item) { return std::ranges::find(list, item) != list.end(); };
  // In order, and each once.
  std::vector<Step*> given = std::exchange(members, {});
  std::vector<Slot> read;
  for (Step* step = first; step <= last; ++step) {
    if (!has(given, step)) continue;
    members.push_back(step);
    for (const Slot input : step->inputs) read.push_back(input);
  }
  for (const Step* member : members) {
    for (const Slot slot : member->outputs) {
      if (slot == kNoSlot) continue;
      if (has(plan_.feedSlots, slot)) return nullptr;
      if (!has(replacement.outputs, slot) && std::cmp_not_equal(std::ranges::count(read, slot), uses_[slot].count))
        return nullptr;
    }
  }
  for (Step* step = first; step < last; ++step) {
    const auto isNeeded = [&](Slot slot) { return has(step->inputs, slot) || has(step->guards, slot); };
    if (!step->outputs.empty() && !has(members, step) && std::ranges::any_of(replacement.outputs, isNeeded))
      return nullptr;
  }
  Step step{NodeKind::Op, first->node,        replacement.op, DType::Invalid,
            {},           replacement.inputs, last->guards,   replacement.outputs};
  for (Step* member : members) {
    if (member != first) step.absorbed.push_back(member->node);
    for (const NodeId node : member->absorbed) step.absorbed.push_back(node);
    member->outputs.clear();
  }
  *last = std::move(step);
  return last;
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
