#pragma once

#include <vector>

#include "tensorcast/graph.h"

namespace tensorcast {

/// A position in a plan. Slots are in the order of their nodes, which is an order that they can run in.
using Slot = uint32_t;
inline constexpr Slot kNoSlot = UINT32_MAX;

/// The most ops that run as one pipeline; none adds more than 16 steps to it.
inline constexpr size_t kMostFusedOps = 16;

/// How to compute one set of fetches from one set of feeds. It holds only the nodes that they need.
struct Plan {
  struct Entry {
    NodeId node;
    /// Its inputs' slots are inputSlots[firstInput, firstInput + inputCount). A fed node has none.
    uint32_t firstInput, inputCount;
    /// The entry that computes this one: itself, or the end of the elementwise chain that it is fused into.
    Slot owner;
    /// From an owner, this leads through the entries fused into it, latest first.
    Slot nextFused;
    /// The owner after which nothing reads the value, or kNoSlot if it lasts for the whole run.
    Slot lastUse;
    bool fed;
    /// Depends on constants alone, so it is computed once for the plan.
    bool constant;
  };

  /// Refuses a fetch that needs a placeholder which is not fed.
  Plan(const Graph& graph, std::span<const NodeId> fetches, std::span<const NodeId> fed);

  std::span<const Slot> inputsOf(Slot slot) const {
    return {inputSlots.data() + entries[slot].firstInput, entries[slot].inputCount};
  }

  std::vector<NodeId> fetches, fed;
  std::vector<Entry> entries;
  std::vector<Slot> inputSlots;
  /// A feed that nothing needs has kNoSlot.
  std::vector<Slot> fetchSlots, feedSlots;

  bool folded = false;
  /// The constant values that the rest of the plan reads.
  std::vector<Slot> foldedSlots;
  std::vector<Tensor> foldedValues;

 private:
  void fuseAndFindLastUses(const Graph& graph);
};

}  // namespace tensorcast
