#include "tensorcast/graph.h"

#include <algorithm>

namespace tensorcast {
namespace {

constexpr size_t kMostNodesNamed = 4;

/// The values of a short integer vector, as far as they are known. They let `reshape(x, shape(y))` and
/// `zeros([n, 3])` keep the sizes that are known.
Buffer partlyKnownValues(const OpDef& op, const Call& call, const Tensor& result) {
  const int64_t count = result.shape.elements();
  if (result.dtype != DType::Int32 || result.shape.rank() != 1 || count == kUnknown || count > kMaxRank) return {};
  const bool isShape = std::string_view(op.name) == "shape";
  if (!isShape && std::string_view(op.name) != "stack") return {};
  Tensor values = Tensor::allocate(DType::Int32, result.shape);
  for (int i = 0; i < count; ++i) {
    int32_t& entry = values.data<int32_t>()[i];
    if (isShape) {
      entry = call[0].shape[i] == kUnknown ? kUnknownEntry : call[0].shape[i];
    } else {
      entry = call[i].hasValue() ? *call[i].data<int32_t>() : kUnknownEntry;
    }
  }
  return std::move(values.buffer);
}

}  // namespace

NodeId Graph::add(Node node) {
  nodes_.push_back(std::move(node));
  return static_cast<NodeId>(nodes_.size() - 1);
}

const Tensor& Graph::typeOf(NodeId id) const {
  const Node& node = nodes_[id];
  if (!node.hasResult())
    fail(ErrorCode::InvalidGraph, "'{}' has no value to use; it can only be run", {node.name.c_str()});
  return node.type;
}

Message& Graph::describe(Message& message, NodeId id) const {
  const Node& node = nodes_[id];
  return message.append(node.hasResult() ? "'{}' ({} {})" : "'{}'",
                        {node.name.c_str(), node.type.dtype, node.type.shape});
}

NodeId Graph::addConstant(std::string name, const Tensor& value) {
  return add({NodeKind::Constant, std::move(name), value});
}

NodeId Graph::addPlaceholder(std::string name, DType dtype, const Shape& shape) {
  if (!kNumericOrString.has(dtype)) {
    fail(ErrorCode::InvalidDType, "{} cannot be fed; use {}", {dtype, kNumericOrString});
  }
  return add({NodeKind::Placeholder, std::move(name), {dtype, shape, {}}});
}

NodeId Graph::addPlaceholderWithDefault(std::string name, NodeId value, const Shape& shape) {
  const Tensor& type = typeOf(value);
  if (!type.shape.isCompatibleWith(shape)) {
    fail(ErrorCode::InvalidShape, "the default value has shape {}, which does not fit shape {}", {type.shape, shape});
  }
  return add({NodeKind::Placeholder, std::move(name), {type.dtype, shape, {}}, {value}});
}

NodeId Graph::addOp(std::string name, const OpDef& op, std::span<const NodeId> inputs, DType target,
                    std::span<const int64_t> attributes, NodeKind kind) {
  std::vector<const Tensor*> types(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) types[i] = &typeOf(inputs[i]);
  const Call call{types, target, attributes};
  Tensor type;
  try {
    type = infer(op, call);
  } catch (const Error& error) {
    Message message;
    message.append(error.what());
    size_t named = 0;
    for (const NodeId input : inputs) {
      if (nodes_[input].kind == NodeKind::Constant || named == kMostNodesNamed) continue;
      describe(message.append(named++ == 0 ? ". Its inputs: " : ", "), input);
    }
    fail(error.code(), message);
  }
  type.buffer = partlyKnownValues(op, call, type);
  return add({kind,
              std::move(name),
              std::move(type),
              {inputs.begin(), inputs.end()},
              &op,
              target,
              {attributes.begin(), attributes.end()}});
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

NodeId Graph::addVariable(std::string name, NodeId initial, bool validateShape) {
  const Tensor type{typeOf(initial).dtype, validateShape ? typeOf(initial).shape : Shape::unknown(), {}};
  if (validateShape && !type.shape.isKnown()) refuseUnknownShape(name, initial);
  add({NodeKind::Initializer, name + "/initializer", {}, {initial}});
  return add({NodeKind::Variable, std::move(name), type});
}

NodeId Graph::addAssignment(std::string name, NodeId variable, NodeId value, const OpDef* combine) {
  const Node& target = nodes_[variable];
  checkAssignment(target, target.type.shape, typeOf(value));
  if (combine != nullptr) {
    const Tensor* operands[] = {&target.type, &typeOf(value)};
    inferDType(*combine, {operands});
  }
  const Tensor type{target.type.dtype, (target.type.shape.hasRank() ? target.type : typeOf(value)).shape, {}};
  return add({NodeKind::Assignment, std::move(name), type, {value}, combine, DType::Invalid, {variable}});
}

NodeId Graph::addGroup(std::string name, std::span<const NodeId> members) {
  return add({NodeKind::Group, std::move(name), {}, {members.begin(), members.end()}});
}

void checkAssignment(const Node& variable, const Shape& current, const Tensor& value) {
  const bool dtypeFits = value.dtype == variable.type.dtype;
  if (dtypeFits && value.shape.isCompatibleWith(current)) return;
  fail(dtypeFits ? ErrorCode::InvalidShape : ErrorCode::InvalidDType,
       "variable '{}' is {} {}, but the value is {} {}; {} it first",
       {variable.name.c_str(), variable.type.dtype, current, value.dtype, value.shape,
        dtypeFits ? "reshape or broadcast" : "cast"});
}

}  // namespace tensorcast
