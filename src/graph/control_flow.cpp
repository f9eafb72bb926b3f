// The types of the nodes that branch and loop.

#include <algorithm>

#include "tensorcast/graph.h"

namespace tensorcast {
namespace {

constexpr size_t kMostNestedLoops = 100;
constexpr size_t kMostBranches = 65536;

/// What two shapes have in common.
Shape relaxed(Shape a, const Shape& b) {
  if (a.rank() != b.rank()) return Shape::unknown();
  for (int axis = 0; axis < a.rank(); ++axis) {
    if (a[axis] != b[axis]) a.set(axis, kUnknown);
  }
  return a;
}

void checkChoice(const Node& choice, DTypeSet allowed) {
  if (allowed.has(choice.type.dtype) && sizesAgree(choice.type.shape.elements(), 1)) return;
  fail(allowed.has(choice.type.dtype) ? ErrorCode::InvalidShape : ErrorCode::InvalidDType,
       "the condition '{}' is {} {}, but must be one {}", choice.name.c_str(), choice.type.dtype, choice.type.shape,
       allowed);
}

void checkCarried(const Tensor& declared, const Tensor& value) {
  if (value.dtype == declared.dtype && value.shape.isCompatibleWith(declared.shape)) return;
  fail(value.dtype == declared.dtype ? ErrorCode::InvalidShape : ErrorCode::InvalidDType,
       "a loop variable is {} {}, but is given {} {}; its dtype cannot change, and its shape only as shapeInvariants "
       "allows",
       declared.dtype, declared.shape, value.dtype, value.shape);
}

}  // namespace

Results Graph::inferControlFlow(Node& node) {
  using enum NodeKind;
  if (node.kind == Switch) {
    checkChoice(nodes_[node.inputs[1]], {DType::Bool, DType::Int32});
    if (node.outputs - 1 >= kMostBranches) fail(ErrorCode::LimitExceeded, "use 1 to {} branches", kMostBranches);
    node.exact = nodes_[node.inputs[0]].exact;
    Results branches(node.outputs, typeOf(node.inputs[0]));
    return branches;
  }
  if (node.kind == Merge) {
    Tensor type{typeOf(node.inputs[0]).dtype, typeOf(node.inputs[0]).shape, {}};
    for (const NodeId input : node.inputs) {
      const Tensor& other = typeOf(input);
      if (other.dtype != type.dtype) {
        fail(ErrorCode::InvalidDType, "the branches give {} and {}; cast one", type.dtype, other.dtype);
      }
      type.shape = relaxed(type.shape, other.shape);
    }
    return {type, {DType::Int32, {}, {}}};
  }
  Results types(1);
  if (node.kind == Loop) {
    if (openLoops_.size() == kMostNestedLoops) {
      fail(ErrorCode::LimitExceeded, "loops nest at most {} deep", kMostNestedLoops);
    }
    return types;
  }
  if (openLoops_.empty()) fail(ErrorCode::InvalidGraph, "'{}' is not in a loop", node.name.c_str());
  const OpenLoop& open = openLoops_.back();
  if (node.kind == Carry) {
    const Node& initial = nodes_[node.inputs[0]];
    if (node.inputs[0] > open.loop && initial.loop != kNoNode) {
      fail(ErrorCode::InvalidGraph, "'{}' must be made before the loop that it enters", initial.name.c_str());
    }
    types[0] = {typeOf(node.inputs[0]).dtype, node.type.shape, {}};
    checkCarried(types[0], initial.type);
    return types;
  }
  if ((open.test == kNoNode) != (node.kind == LoopTest)) fail(ErrorCode::InvalidGraph, "a loop needs one condition");
  if (node.kind == LoopTest) {
    checkChoice(nodes_[node.inputs[0]], kBool);
    return types;
  }
  if (node.inputs.size() != open.carries.size()) {
    fail(ErrorCode::InvalidGraph, "the loop has {} variables, but its body gives {}", open.carries.size(),
         node.inputs.size());
  }
  node.mayBeDead = nodes_[open.test].mayBeDead;
  for (size_t i = 0; i < open.carries.size(); ++i) {
    checkCarried(types.emplace_back(nodes_[open.carries[i]].type), typeOf(node.inputs[i]));
    node.mayBeDead |= nodes_[open.carries[i]].mayBeDead;
  }
  return types;
}

void Graph::noteLoopPart(NodeId id) {
  Node& node = nodes_[id];
  if (node.kind == NodeKind::Loop) openLoops_.push_back({id, kNoNode, {}});
  if (node.kind == NodeKind::Carry) openLoops_.back().carries.push_back(id);
  if (node.kind == NodeKind::LoopTest) openLoops_.back().test = id;
  if (node.kind != NodeKind::LoopEnd) return;
  const OpenLoop& open = openLoops_.back();
  // From here on the end's inputs are the carries, so that a run can leave out those that nothing needs.
  for (size_t i = 0; i < open.carries.size(); ++i) {
    nodes_[open.carries[i]].link = std::exchange(node.inputs[i], open.carries[i]);
  }
  nodes_[open.loop].link = id;
  node.link = open.test;
  node.loop = nodes_[open.loop].loop;
  openLoops_.pop_back();
}

void Graph::abandonLoop() {
  if (!openLoops_.empty()) openLoops_.pop_back();
}

}  // namespace tensorcast
