#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tensorcast/ops.h"

namespace tensorcast {

/// A node's position in its graph. A node comes after its inputs.
using NodeId = uint32_t;

enum class NodeKind : uint8_t {
  Op,
  /// An op that draws from a stream which each session moves on. Its attributes: key, stream, whether seeded.
  RandomOp,
  Constant,
  /// With an input, that is its default.
  Placeholder,
  /// Reads the variable as it was when the run began, or as its initializer has just set it.
  Variable,
  /// Comes just before its variable.
  Initializer,
  /// Its attribute is the variable. With an op, that combines the old value with the input.
  Assignment,
  /// Runs its inputs and has no value.
  Group,
};

struct Node {
  NodeKind kind;
  std::string name;
  /// The inferred dtype and shape. It has a buffer if the values are known too, as far as inference needs them.
  Tensor type = {};
  std::vector<NodeId> inputs = {};
  const OpDef* op = nullptr;
  DType target = DType::Invalid;
  std::vector<int64_t> attributes = {};

  bool hasResult() const { return type.dtype != DType::Invalid; }
};

/// Nodes are only ever added. Each addition infers the node's type, and refuses what is already known to be wrong.
class Graph {
 public:
  NodeId addConstant(std::string name, const Tensor& value);
  NodeId addPlaceholder(std::string name, DType dtype, const Shape& shape);
  NodeId addPlaceholderWithDefault(std::string name, NodeId value, const Shape& shape);
  NodeId addOp(std::string name, const OpDef& op, std::span<const NodeId> inputs, DType target = DType::Invalid,
               std::span<const int64_t> attributes = {}, NodeKind kind = NodeKind::Op);
  /// Adds an initializer and then the variable, which it returns.
  NodeId addVariable(std::string name, NodeId initial, bool validateShape);
  NodeId addAssignment(std::string name, NodeId variable, NodeId value, const OpDef* combine = nullptr);
  NodeId addGroup(std::string name, std::span<const NodeId> members);

  size_t size() const { return nodes_.size(); }
  const Node& operator[](NodeId id) const { return nodes_[id]; }

  /// Appends a node's quoted name, dtype and shape.
  Message& describe(Message& message, NodeId id) const;

 private:
  NodeId add(Node node);
  const Tensor& typeOf(NodeId id) const;
  [[noreturn]] void refuseUnknownShape(const std::string& variable, NodeId initial) const;

  std::vector<Node> nodes_;
};

/// Refuses a value that a variable cannot take.
void checkAssignment(const Node& variable, const Shape& current, const Tensor& value);

}  // namespace tensorcast
