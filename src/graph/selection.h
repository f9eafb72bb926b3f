#pragma once

#include <vector>

#include "graph/constant_cache.h"

namespace tensorcast {

/// The nodes that a run needs, and the values of those among them that depend on constants alone.
class Selection {
 public:
  struct Entry {
    NodeId id;
    bool fed = false;
    /// A node that is fed still runs if another of its results is needed.
    bool runs = true;
    /// Its value was inferred from shapes, so its inputs are not needed.
    bool inferred = false;
    bool constant = false;
    /// A constant that something else than a constant reads.
    bool kept = false;
    /// The nodes that are not constants and whose death is that of this one.
    std::vector<NodeId> guards = {};
  };

  Selection(const Graph& graph, std::span<const NodeId> fetches, std::span<const NodeId> fed);

  /// Gives a list that runs beside `entries`, with the value of each constant that is kept.
  Results fold(ConstantCache& cache);

  bool has(NodeId id) const { return positions_[id] != kNoNode; }
  uint32_t positionOf(NodeId id) const { return positions_[id]; }
  const Entry& operator[](NodeId id) const { return entries[positions_[id]]; }

  /// In the graph's order.
  std::vector<Entry> entries;

 private:
  Entry& entryOf(NodeId id) { return entries[positions_[id]]; }
  /// The values that an entry reads.
  std::span<const NodeId> sourcesOf(const Entry& entry) const;
  void findConstants(bool conditionalToo);
  Results computeConstants(ConstantCache& cache);

  const Graph& graph_;
  std::span<const NodeId> fetches_;
  std::vector<uint32_t> positions_;
};

}  // namespace tensorcast
