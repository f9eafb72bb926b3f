#include "graph/plan.h"

#include "graph/selection.h"

namespace tensorcast {
namespace {

/// Turns the selected nodes into steps.
class Planner {
 public:
  Planner(Plan& plan, const Graph& graph, ConstantCache& constants)
      : plan_(plan), graph_(graph), selection_(graph, plan.fetches, plan.fed) {
    const Results folded = selection_.fold(constants);
    for (const Selection::Entry& entry : selection_.entries) {
      const Tensor& type = graph[entry.id].type;
      const Tensor& value = folded[slots_.size()];
      slots_.push_back(
          plan.addSlot(entry.constant && value.hasValue() ? value : Tensor{type.dtype, type.shape, {}}, entry.id));
    }
    for (const Selection::Entry& entry : selection_.entries) {
      if (entry.runs && !entry.constant) addStepsFor(entry.id);
    }
    for (const NodeId id : plan.fetches) plan.fetchSlots.push_back(mortalSlotOf(id));
    for (const NodeId id : plan.fed) plan.feedSlots.push_back(selection_.has(id) ? slotOf(id) : kNoSlot);
  }

 private:
  Slot& slotOf(NodeId id) { return slots_[selection_.positionOf(id)]; }
  bool isComputed(NodeId id) const { return selection_.has(id) && !selection_[id].fed; }

  std::vector<Slot> slotsOf(std::span<const NodeId> ids) {
    std::vector<Slot> slots;
    for (const NodeId id : ids) slots.push_back(slotOf(id));
    return slots;
  }

  /// A slot that is dead when the node is. That of a constant never is, as its readers take over its guards.
  Slot mortalSlotOf(NodeId id) {
    const Selection::Entry& entry = selection_[id];
    if (!entry.constant || entry.guards.empty()) return slotOf(id);
    const Slot copy = plan_.addSlot({});
    addCopy(id, slotOf(id), copy).guards = slotsOf(entry.guards);
    return copy;
  }

  Step& addCopy(NodeId id, Slot from, Slot to) {
    return plan_.steps.emplace_back(Step{NodeKind::Op, id, identity_, DType::Invalid, {}, {from}, {}, {to}});
  }

  void addStepsFor(NodeId id) {
    using enum NodeKind;
    const Node& node = graph_[id];
    Step step{node.kind, id, node.op, node.target, node.attributes, {}, slotsOf(selection_[id].guards), {}};
    if (node.kind == Carry) return;
    if (node.kind == Output) {
      const Node& source = graph_[node.link];
      if (source.kind == LoopEnd) addCopy(id, slotOf(source.inputs[id - node.link - 1]), slotOf(id));
      return;
    }
    if (node.kind == Loop || node.kind == LoopTest || node.kind == LoopEnd) return addLoopStep(step);
    for (const NodeId input : node.inputs)
      step.inputs.push_back(node.kind == Merge ? mortalSlotOf(input) : slotOf(input));
    if (node.kind == Constant) return void(addCopy(id, plan_.addSlot(node.type), slotOf(id)).guards = step.guards);
    if (node.kind == Op && node.op == identity_ && step.guards.empty()) {
      slotOf(id) = step.inputs[0];
      return;
    }
    for (NodeId output = id; output < id + node.outputs; ++output) {
      step.outputs.push_back(isComputed(output) ? slotOf(output) : kNoSlot);
    }
    plan_.steps.push_back(std::move(step));
  }

  void addLoopStep(Step& step) {
    using enum NodeKind;
    const NodeId id = step.node;
    const Node& node = graph_[id];
    const NodeId end = node.kind == LoopEnd ? id : graph_[node.kind == Loop ? id : node.loop].link;
    for (const NodeId carry : graph_[end].inputs) {
      if (!isComputed(carry)) continue;
      step.outputs.push_back(slotOf(carry));
      step.carries.push_back(carry);
      if (node.kind == Loop) step.inputs.push_back(mortalSlotOf(graph_[carry].inputs[0]));
      if (node.kind == LoopEnd) step.inputs.push_back(slotOf(graph_[carry].link));
    }
    if (node.kind == LoopTest) step.inputs = slotsOf(node.inputs);
    if (node.kind == LoopEnd) step.guards.clear();
    plan_.steps.push_back(step);
    if (node.kind != LoopEnd) return;
    // What follows the loop releases the values that every pass read, and is alive if the loop was.
    plan_.steps.push_back({.kind = Group, .node = id, .guards = step.outputs, .outputs = {slotOf(id)}});
  }

  Plan& plan_;
  const Graph& graph_;
  Selection selection_;
  std::vector<Slot> slots_;
  const OpDef* identity_ = findOp("identity");
};

}  // namespace

Plan::Plan(const Graph& graph, std::span<const NodeId> fetches, std::span<const NodeId> fed, ConstantCache& constants)
    : fetches(fetches.begin(), fetches.end()), fed(fed.begin(), fed.end()) {
  const Planner planner(*this, graph, constants);
}

Slot Plan::addSlot(const Tensor& value, NodeId node) {
  nodes.push_back(node);
  constant.push_back(value.hasValue() ? 1 : 0);
  values.push_back(value);
  return values.size() - 1;
}

}  // namespace tensorcast
