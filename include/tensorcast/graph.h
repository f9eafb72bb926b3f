#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tensorcast/ops.h"

namespace tensorcast {

class Archive;

/// A node's position in its graph, which is also the value that it gives. A node comes after its inputs, and nodes run
/// in this order.
using NodeId = uint32_t;
inline constexpr NodeId kNoNode = UINT32_MAX;

/// A value may be dead, in a branch that is not taken. A node with a dead input or control does not run and is dead
/// too.
enum class NodeKind : uint8_t {
  Op,
  /// A further result of the node `link`. These follow that node directly, and the graph adds them itself.
  Output,
  Constant,
  /// With an input, that is its default.
  Placeholder,
  /// Stands for an op that cannot be run. It can be fed.
  Unsupported,
  /// With an input, that is its initial value, and the graph adds an Initializer just before it; if a dtype is
  /// declared too, its shape is free. It reads the variable as it was when the run began, or as that has just set it.
  Variable,
  Initializer,
  /// These three work on the variable `link` as it is when their turn comes.
  Read,
  IsInitialized,
  /// With an op, that combines the old value with the input.
  Assignment,
  /// Runs its inputs and has no value.
  Group,
  /// Passes its first input to the one of its `outputs` that the second, a bool or an int32, picks. An index that is
  /// out of range picks the last. The others are dead.
  Switch,
  /// Gives the first of its inputs that is not dead, and that input's position.
  Merge,
  /// The nodes from here to the LoopEnd are repeated. Their values cannot be used outside.
  Loop,
  /// A value that changes with each pass. Its input, from outside the loop, is the first.
  Carry,
  /// Leaves the loop when its input is false.
  LoopTest,
  /// Its inputs are the next value of each Carry, in order. Its further results are their last values.
  LoopEnd,
};

/// TypeScript's names for them, in order.
inline constexpr const char* kNodeKindNames =
    "op output constant placeholder unsupported variable initializer read isInitialized assignment group switch merge "
    "loop carry loopTest loopEnd";

struct Node {
  NodeKind kind;
  std::string name;
  /// The dtype and shape, which are declared or else inferred. It has a buffer if values are known too.
  Tensor type = {};
  std::vector<NodeId> inputs = {};
  /// Nodes that must have run first.
  std::vector<NodeId> controls = {};
  const OpDef* op = nullptr;
  DType target = DType::Invalid;
  std::vector<double> attributes = {};
  /// Besides the kinds that say so: a Loop's end, a Carry's next value, and a LoopEnd's test.
  NodeId link = kNoNode;
  uint32_t outputs = 1;

  // The graph works out the rest.
  /// The innermost Loop around it.
  NodeId loop = kNoNode;
  /// Whether `type` holds every value, and not only some entries of a shape.
  bool exact = false;
  bool mayBeDead = false;
  /// Whether it, or anything that it needs, changes state or has controls.
  bool hasEffects = false;
  /// Whether its value has been built into other nodes, so that feeding it would mislead.
  bool pinned = false;

  bool hasResult() const { return type.dtype != DType::Invalid; }
  /// Whether a run that needs it may yet skip it.
  bool isConditional() const { return mayBeDead || loop != kNoNode; }
};

/// Nodes are only ever added. Each addition infers the node's type, and refuses what is already known to be wrong.
class Graph {
 public:
  NodeId add(Node node);

  size_t size() const { return nodes_.size(); }
  const Node& operator[](NodeId id) const { return nodes_[id]; }

  /// The node's value if it is known already, or null. From then on neither it nor its sources can be fed.
  const Tensor* pin(NodeId id);
  /// The values of a constant, which the only session of a graph may take away while it has them in another form.
  Buffer& storageOf(NodeId id) { return nodes_[id].type.buffer; }
  /// A node's name serves only messages.
  void rename(NodeId id, std::string name) { nodes_[id].name = std::move(name); }
  /// Leaves the innermost loop unfinished, after a failure while it was built.
  void abandonLoop();

  /// Writes or reads the nodes. Between the two, `vacate` frees them, and nothing else may be called.
  void transfer(Archive& archive);
  void vacate();

  /// Appends a node's quoted name, dtype and shape.
  Message& describe(Message& message, NodeId id) const;

 private:
  struct OpenLoop {
    NodeId loop, test;
    std::vector<NodeId> carries;
  };

  const Tensor& typeOf(NodeId id) const;
  void trace(Node& node) const;
  Results inferKind(Node& node);
  Results inferOp(const Node& node) const;
  Results inferControlFlow(Node& node);
  void inferValues(const Node& node, Results& types, bool& exact) const;
  void noteLoopPart(NodeId id);
  [[noreturn]] void refuseUnknownShape(const std::string& variable, NodeId initial) const;

  std::vector<Node> nodes_;
  std::vector<OpenLoop> openLoops_;
};

/// Refuses a value that a variable cannot take.
void checkAssignment(const Node& variable, const Shape& current, const Tensor& value);

}  // namespace tensorcast
