#include "tensorcast/graph.h"

#include <algorithm>

namespace tensorcast {
namespace {

constexpr size_t kMostNodesNamed = 4;

}  // namespace

NodeId Graph::add(Node node) {
  trace(node);
  Results types = inferKind(node);
  // Nothing below may fail halfway.
  if (const size_t needed = nodes_.size() + types.size() + 1; needed > nodes_.capacity()) nodes_.reserve(2 * needed);
  if (node.kind == NodeKind::Variable && !node.inputs.empty()) {
    Node& initializer = nodes_.emplace_back(node);
    initializer.kind = NodeKind::Initializer;
    initializer.name += "/initializer";
    initializer.type = {};
    initializer.link = nodes_.size();
    node.inputs.clear();
  }
  const NodeId id = nodes_.size();
  node.outputs = types.size();
  node.type = types[0];
  nodes_.push_back(std::move(node));
  noteLoopPart(id);
  for (size_t i = 1; i < types.size(); ++i) {
    const Node& first = nodes_[id];
    nodes_.push_back({.kind = NodeKind::Output,
                      .name = first.name,
                      .type = types[i],
                      .link = id,
                      .loop = first.loop,
                      .exact = first.exact,
                      .mayBeDead = first.mayBeDead,
                      .hasEffects = first.hasEffects});
  }
  return id;
}

/// Notes what a node inherits from those that it needs.
void Graph::trace(Node& node) const {
  const bool isSource = node.kind == NodeKind::Constant || (node.op != nullptr && node.op->stored) ||
                        (node.kind == NodeKind::Placeholder && node.inputs.empty());
  const bool hoisted = isSource && node.controls.empty();
  node.loop = openLoops_.empty() || hoisted ? kNoNode : openLoops_.back().loop;
  node.mayBeDead = node.kind == NodeKind::Switch;
  node.hasEffects = !node.controls.empty() || node.kind == NodeKind::Assignment || node.kind == NodeKind::LoopEnd ||
                    (node.op != nullptr && node.op->stateful);
  bool allMayBeDead = true;
  for (const auto* edges : {&node.inputs, &node.controls}) {
    for (const NodeId id : *edges) {
      const Node& source = nodes_[id];
      if (source.loop != kNoNode && std::ranges::find(openLoops_, source.loop, &OpenLoop::loop) == openLoops_.end()) {
        fail(ErrorCode::InvalidGraph, "'{}' is inside a loop, so it cannot be used outside; carry it out as a result",
             source.name.c_str());
      }
      node.mayBeDead |= source.mayBeDead;
      node.hasEffects |= source.hasEffects;
      allMayBeDead &= source.mayBeDead;
    }
  }
  if (node.kind == NodeKind::Merge && node.controls.empty()) node.mayBeDead = allMayBeDead;
  if (node.loop != kNoNode) node.mayBeDead |= nodes_[node.loop].mayBeDead;
}

Results Graph::inferKind(Node& node) {
  using enum NodeKind;
  switch (node.kind) {
    case Op: {
      Results types = inferOp(node);
      inferValues(node, types, node.exact);
      return types;
    }
    case Constant:
      node.exact = true;
      break;
    case Placeholder:
      if (!node.inputs.empty()) {
        const Tensor& value = typeOf(node.inputs[0]);
        if (!value.shape.isCompatibleWith(node.type.shape)) {
          fail(ErrorCode::InvalidShape, "the default value has shape {}, which does not fit shape {}", value.shape,
               node.type.shape);
        }
        node.type.dtype = value.dtype;
      } else if (!kNumericOrString.has(node.type.dtype)) {
        fail(ErrorCode::InvalidDType, "{} cannot be fed; use {}", node.type.dtype, kNumericOrString);
      }
      break;
    case Variable:
      if (!node.inputs.empty() && !node.hasResult()) {
        node.type = {typeOf(node.inputs[0]).dtype, typeOf(node.inputs[0]).shape, {}};
        if (!node.type.shape.isKnown()) refuseUnknownShape(node.name, node.inputs[0]);
      }
      break;
    case Read:
      return {nodes_[node.link].type};
    case IsInitialized:
      return {{DType::Bool, {}, {}}};
    case Assignment: {
      const Node& variable = nodes_[node.link];
      const Tensor* operands[] = {&variable.type, &typeOf(node.inputs[0])};
      checkAssignment(variable, variable.type.shape, *operands[1]);
      if (node.op != nullptr) inferDType(*node.op, {operands});
      return {{variable.type.dtype, operands[variable.type.shape.hasRank() ? 0 : 1]->shape, {}}};
    }
    case Unsupported:
    case Group:
      break;
    default:
      return inferControlFlow(node);
  }
  return {node.type};
}

Results Graph::inferOp(const Node& node) const {
  std::vector<const Tensor*> inputs(node.inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) inputs[i] = &typeOf(node.inputs[i]);
  const Call call{inputs, node.target, node.attributes, nullptr, true};
  try {
    return inferAll(*node.op, call);
  } catch (const Error& error) {
    Message message;
    message.append("{}", {error.what()});
    size_t named = 0;
    for (const NodeId input : node.inputs) {
      if (nodes_[input].kind == NodeKind::Constant || named == kMostNodesNamed) continue;
      describe(message.append(named++ == 0 ? ". Its inputs: " : ", "), input);
    }
    if (!node.mayBeDead || error.code() == ErrorCode::InvalidDType) fail(error.code(), message);
  }
  // A branch may be wrong for the shapes that are known and yet never be taken, so it fails only if it is run.
  Results vague(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    vague[i] = {inputs[i]->dtype, Shape::unknown(), {}};
    inputs[i] = &vague[i];
  }
  return inferAll(*node.op, call);
}

const Tensor* Graph::pin(NodeId id) {
  if (!nodes_[id].exact) return nullptr;
  for (std::vector<NodeId> pending{id}; !pending.empty();) {
    Node& node = nodes_[pending.back()];
    pending.pop_back();
    if (!node.type.hasValue() || std::exchange(node.pinned, true)) continue;
    for (const NodeId input : node.inputs) pending.push_back(input);
    if (node.kind == NodeKind::Output) pending.push_back(node.link);
  }
  return &nodes_[id].type;
}

const Tensor& Graph::typeOf(NodeId id) const {
  const Node& node = nodes_[id];
  if (!node.hasResult())
    fail(ErrorCode::InvalidGraph, "'{}' has no value to use; it can only be run", node.name.c_str());
  return node.type;
}

Message& Graph::describe(Message& message, NodeId id) const {
  const Node& node = nodes_[id];
  return message.append(node.hasResult() ? "'{}' ({} {})" : "'{}'",
                        {node.name.c_str(), node.type.dtype, node.type.shape});
}

void Graph::refuseUnknownShape(const std::string& variable, NodeId initial) const {
  Message message;
  message.append("the initial value of '{}' needs a known shape, but ", {variable.c_str()});
  describe(message, initial).append(" has none.");
  // Inputs come before their users, so one backward sweep follows every trail of unknown shapes.
  std::vector<uint8_t> onTrail(initial + 1);
  onTrail[initial] = 1;
  size_t named = 0;
  for (NodeId id = initial + 1; id-- > 0 && named < kMostNodesNamed;) {
    if (onTrail[id] == 0) continue;
    const Node& node = nodes_[id];
    bool inherited = false;
    for (const NodeId input : node.inputs) {
      if (node.kind == NodeKind::Placeholder || nodes_[input].type.shape.isKnown()) continue;
      onTrail[input] = 1;
      inherited = true;
    }
    if (inherited) continue;
    const char* name = node.name.c_str();
    message.append(named++ == 0 ? " The cause is " : " Another is ");
    if (node.kind == NodeKind::Variable) {
      message.append("variable '{}', which has validateShape: false.", {name});
    } else if (node.kind != NodeKind::Placeholder) {
      message.append("'{}', whose shape depends on values that are known only in a run.", {name});
    } else if (node.type.shape.hasRank()) {
      message.append("placeholder '{}', whose shape is {}; give every size.", {name, node.type.shape});
    } else {
      message.append(
          "placeholder '{}', which was given no shape, so it may broadcast to any. If it is a scalar, declare it "
          "with shape []: placeholder('{}', [], '{}').",
          {name, node.type.dtype, name});
    }
  }
  fail(ErrorCode::InvalidShape, message.append(" Or pass { validateShape: false } to accept an unknown shape."));
}

void checkAssignment(const Node& variable, const Shape& current, const Tensor& value) {
  const bool dtypeFits = value.dtype == variable.type.dtype;
  if (dtypeFits && value.shape.isCompatibleWith(current)) return;
  fail(dtypeFits ? ErrorCode::InvalidShape : ErrorCode::InvalidDType,
       "variable '{}' is {} {}, but the value is {} {}; {} it first", variable.name.c_str(), variable.type.dtype,
       current, value.dtype, value.shape, dtypeFits ? "reshape or broadcast" : "cast");
}

}  // namespace tensorcast
