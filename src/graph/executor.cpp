#include "graph/executor.h"

#include <algorithm>

#include "kernels/pipeline/pipeline.h"

namespace tensorcast {

Executor::Executor(const Graph& graph, Plan& plan, SessionState& state)
    : graph_(graph), plan_(plan), state_(state), values_(plan.entries.size()) {}

std::vector<Tensor> Executor::run(std::span<const Tensor> feeds) {
  if (!plan_.folded) foldConstants();
  for (size_t i = 0; i < plan_.foldedSlots.size(); ++i) values_[plan_.foldedSlots[i]] = plan_.foldedValues[i];
  for (size_t i = 0; i < feeds.size(); ++i) {
    if (plan_.feedSlots[i] != kNoSlot) values_[plan_.feedSlots[i]] = feeds[i];
  }
  runEntries(false);
  std::vector<Tensor> results(plan_.fetchSlots.size());
  for (size_t i = 0; i < results.size(); ++i) results[i] = values_[plan_.fetchSlots[i]];
  return results;
}

void Executor::foldConstants() {
  runEntries(true);
  plan_.foldedSlots.clear();
  for (Slot slot = 0; slot < values_.size(); ++slot) {
    if (values_[slot].hasValue()) plan_.foldedSlots.push_back(slot);
  }
  plan_.foldedValues = std::vector<Tensor>(plan_.foldedSlots.size());
  for (size_t i = 0; i < plan_.foldedSlots.size(); ++i) plan_.foldedValues[i] = values_[plan_.foldedSlots[i]];
  plan_.folded = true;
}

void Executor::runEntries(bool constant) {
  for (Slot slot = 0; slot < values_.size(); ++slot) {
    const Plan::Entry& entry = plan_.entries[slot];
    if (entry.constant != constant || entry.fed || entry.owner != slot) continue;
    Slot members[kMostFusedOps];
    size_t first = kMostFusedOps;
    for (Slot member = slot; member != kNoSlot; member = plan_.entries[member].nextFused) members[--first] = member;
    const auto chain = std::span(members).subspan(first);
    computeChain(chain);
    for (const Slot member : chain) {
      for (const Slot input : plan_.inputsOf(member)) {
        if (plan_.entries[input].lastUse == slot) values_[input].buffer = {};
      }
    }
  }
}

Call Executor::callAt(Slot slot) {
  arguments_.clear();
  for (const Slot input : plan_.inputsOf(slot)) arguments_.push_back(&values_[input]);
  return {arguments_, nodeAt(slot).target, nodeAt(slot).attributes};
}

void Executor::computeChain(std::span<const Slot> chain) {
  if (chain.size() > 1) {
    try {
      computeFused(chain);
      return;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): running the ops singly finds the one to name.
    }
  }
  for (const Slot slot : chain) compute(slot);
}

void Executor::computeFused(std::span<const Slot> chain) {
  for (const Slot slot : chain) values_[slot] = infer(*nodeAt(slot).op, callAt(slot));
  Tensor result = Tensor::allocate(values_[chain.back()].dtype, values_[chain.back()].shape);

  Pipeline pipeline;
  struct Lowered {
    Slot slot;
    Value value;
  } lowered[4 * kMostFusedOps];
  Lowered* end = lowered;
  for (const Slot slot : chain) {
    if (values_[slot].shape.elements() != result.shape.elements()) {
      // It is broadcast later in the chain, so computing it apart does the work once.
      compute(slot);
      continue;
    }
    Value inputs[3];
    Value* next = inputs;
    for (const Slot input : plan_.inputsOf(slot)) {
      const Lowered* found = std::ranges::find(lowered, end, input, &Lowered::slot);
      if (found == end) *end++ = {input, pipeline.input(values_[input], result.shape)};
      *next++ = found->value;
    }
    *end++ = {slot, nodeAt(slot).op->lower(pipeline, inputs, values_[slot].dtype)};
  }
  pipeline.run(end[-1].value, result.data(), result.size());
  values_[chain.back()] = std::move(result);
}

void Executor::compute(Slot slot) {
  try {
    values_[slot] = evaluate(slot);
  } catch (const Error& error) {
    const Node& node = nodeAt(slot);
    if (node.kind == NodeKind::Variable) throw;
    fail(error.code(), "at node '{}': {}", {node.name.c_str(), error.what()});
  }
}

Tensor Executor::evaluate(Slot slot) {
  const Node& node = nodeAt(slot);
  const NodeId id = plan_.entries[slot].node;
  const auto input = [&]() -> const Tensor& { return values_[plan_.inputsOf(slot)[0]]; };
  switch (node.kind) {
    case NodeKind::Op:
      return execute(*node.op, callAt(slot));
    case NodeKind::RandomOp:
      return draw(slot);
    case NodeKind::Constant:
      return node.type;
    case NodeKind::Placeholder:
      if (!input().shape.isCompatibleWith(node.type.shape)) {
        fail(ErrorCode::InvalidShape, "the default has shape {}, not {}", {input().shape, node.type.shape});
      }
      return input();
    case NodeKind::Variable:
      return valueOf(id);
    case NodeKind::Initializer:
      checkAssignment(graph_[id + 1], graph_[id + 1].type.shape, input());
      state_.stage(id + 1).value = input();
      return {};
    case NodeKind::Assignment:
      return assign(node, input());
    default:
      return {};
  }
}

Tensor Executor::draw(Slot slot) {
  const NodeId id = plan_.entries[slot].node;
  Call call = callAt(slot);
  uint64_t& blocksUsed = state_.stage(id).blocksUsed;
  RandomState random{state_.entropy, id, blocksUsed};
  if (call.attributes[2] != 0) {
    random.key = static_cast<uint64_t>(call.attributes[0]);
    random.stream = static_cast<uint64_t>(call.attributes[1]);
  }
  call.random = &random;
  Tensor result = execute(*nodeAt(slot).op, call);
  blocksUsed = random.blocksUsed;
  return result;
}

const Tensor& Executor::valueOf(NodeId variable) {
  const Tensor& value = state_.stage(variable).value;
  if (!value.hasValue()) {
    fail(ErrorCode::UninitializedVariable,
         "variable '{}' is uninitialized in this session; first run its initializer, or globalVariablesInitializer()",
         {graph_[variable].name.c_str()});
  }
  return value;
}

Tensor Executor::assign(const Node& assignment, const Tensor& value) {
  const auto variable = static_cast<NodeId>(assignment.attributes[0]);
  const Node& node = graph_[variable];
  if (assignment.op == nullptr) {
    checkAssignment(node, node.type.shape, value);
    return state_.stage(variable).value = value;
  }
  const Tensor* operands[] = {&valueOf(variable), &value};
  checkAssignment(node, operands[0]->shape, value);
  return state_.stage(variable).value = execute(*assignment.op, {operands});
}

}  // namespace tensorcast
