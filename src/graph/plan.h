#pragma once

#include <memory>
#include <vector>

#include "graph/constant_cache.h"
#include "tensorcast/graph.h"

namespace tensorcast {

/// A place for a value while a plan runs.
using Slot = uint32_t;
inline constexpr Slot kNoSlot = UINT32_MAX;

/// The most ops that run as one pipeline.
inline constexpr size_t kMostFusedOps = 16;

struct FusedLayers;
class Fusion;

/// One thing to do. It starts as a copy of a node, which passes may then rewrite.
struct Step {
  NodeKind kind;
  /// The node that refusals name, and whose state it uses.
  NodeId node;
  const OpDef* op = nullptr;
  DType target = DType::Invalid;
  std::vector<double> attributes = {};
  std::vector<Slot> inputs = {};
  /// It runs only if these are alive.
  std::vector<Slot> guards = {};
  /// One that nothing needs has kNoSlot. Those of a loop's three steps are its carried values, whose nodes follow.
  std::vector<Slot> outputs = {};
  std::vector<NodeId> carries = {};

  /// If optimizing has set this, it runs in place of the op, and does the work of the `absorbed` nodes too.
  std::shared_ptr<FusedLayers> fused = {};
  std::vector<NodeId> absorbed = {};
  /// Or else this runs, and the `originals` if it declines.
  std::shared_ptr<Fusion> fusion = {};
  std::vector<Step> originals = {};

  // Scheduling works out the rest.
  /// How many steps, from this one on, run as one pipeline.
  uint32_t chain = 1;
  /// For a Loop and its test, the position of its end; for that, the position of the Loop.
  uint32_t jump = 0;
  /// The values that nothing reads after this step.
  std::vector<Slot> releases = {};

  bool isLoopPart() const { return kind == NodeKind::Loop || kind == NodeKind::LoopTest || kind == NodeKind::LoopEnd; }
};

/// How to compute one set of fetches from one set of feeds. It holds only the nodes that they need.
struct Plan {
  /// Refuses a fetch that needs a placeholder which is not fed.
  Plan(const Graph& graph, std::span<const NodeId> fetches, std::span<const NodeId> fed, ConstantCache& constants);

  /// A new slot, which is a constant if `value` has a buffer.
  Slot addSlot(const Tensor& value, NodeId node = kNoNode);
  bool isConstant(Slot slot) const { return constant[slot] != 0; }
  /// Fuses elementwise chains, finds the jumps and last uses, and drops the constants that nothing reads.
  void schedule();

  std::vector<NodeId> fetches, fed;
  std::vector<Step> steps;
  /// A feed that nothing needs has kNoSlot.
  std::vector<Slot> fetchSlots, feedSlots;
  /// Between runs only the constants have buffers. Until the first, the others hold their inferred types.
  std::vector<Tensor> values;
  std::vector<uint8_t> constant;
  /// The node whose value each slot holds, or kNoNode.
  std::vector<NodeId> nodes;
};

}  // namespace tensorcast
