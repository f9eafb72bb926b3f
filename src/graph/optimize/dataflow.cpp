#include "graph/optimize/dataflow.h"

#include <algorithm>
#include <cmath>

#include "kernels/movement/rearrange.h"

namespace tensorcast {
namespace {

/// The op of a step that has a fusion.
constexpr OpDef kFusion{.name = "fusion"};

template <class T>
bool has(const std::vector<T>& list, T item) {
  return std::ranges::find(list, item) != list.end();
}

}  // namespace

Dataflow::Dataflow(Plan& plan) : plan_(plan), uses_(plan.values.size()) {
  uint32_t stretch = 0;
  uint32_t depth = 0;
  for (Step& step : plan.steps) {
    stretch_.push_back(stretch += step.isLoopPart() ? 1 : 0);
    if (step.kind == NodeKind::Loop) ++depth;
    if (step.kind == NodeKind::LoopEnd) --depth;
    inLoop_.push_back(depth > 0 ? 1 : 0);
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

bool Dataflow::namesLastAxis(Slot axes, Slot value) const {
  const Tensor* const given = constantIn(axes);
  const int rank = typeOf(value).shape.rank();
  if (given == nullptr || given->size() != 1 || !isInteger(given->dtype) || rank < 1) return false;
  const int64_t axis = integersOf(*given)[0];
  return axis == -1 || axis == rank - 1;
}

bool Dataflow::isReadOutside(Slot slot, const std::vector<Step*>& steps) const {
  size_t reads = 0;
  for (const Step* step : steps) reads += std::ranges::count(step->inputs, slot);
  return reads < uses_[slot].count;
}

std::span<Step> Dataflow::stepsFrom(Step& first, size_t most) const {
  const auto rest = std::span(plan_.steps).subspan(&first - plan_.steps.data());
  const auto near = rest.first(std::min(most, rest.size()));
  return {near.begin(), std::ranges::find_if(near, &Step::isLoopPart)};
}

bool Dataflow::replace(const std::vector<Step*>& members, const Replacement& replacement) {
  const auto [first, last] = std::ranges::minmax(members);
  std::vector<Step*> ordered;
  std::vector<Slot> given;
  for (Step* step = first; step <= last; ++step) {
    const auto isNeeded = [&](Slot slot) { return has(step->inputs, slot) || has(step->guards, slot); };
    if (has(members, step)) {
      ordered.push_back(step);
      for (const Slot slot : step->outputs) given.push_back(slot);
    } else if (!step->outputs.empty() && std::ranges::any_of(replacement.outputs, isNeeded)) {
      return false;
    }
  }
  std::erase(given, kNoSlot);
  const auto mustStay = [&](Slot slot) {
    return has(plan_.feedSlots, slot) || (!has(replacement.outputs, slot) && isReadOutside(slot, ordered));
  };
  if (std::ranges::any_of(given, mustStay)) return false;

  Step step{.kind = NodeKind::Op,
            .node = first->node,
            .op = replacement.op == nullptr ? &kFusion : replacement.op,
            .inputs = replacement.inputs,
            .guards = last->guards,
            .outputs = replacement.outputs,
            .fusion = replacement.fusion};
  for (Step* member : ordered) {
    if (member != first) step.absorbed.push_back(member->node);
    for (const NodeId node : member->absorbed) step.absorbed.push_back(node);
    for (const Slot input : member->inputs) {
      --uses_[input].count;
      // The originals may yet run, so all that they read is kept.
      if (step.fusion != nullptr && !has(given, input) && !has(step.inputs, input)) step.inputs.push_back(input);
    }
    if (step.fusion != nullptr) step.originals.push_back(*member);
    member->outputs.clear();
  }
  // Which steps read these is no longer known, only how many do.
  for (const Slot input : step.inputs) uses_[input] = {uses_[input].count + 1, uses_[input].source};
  *last = std::move(step);
  return true;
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
