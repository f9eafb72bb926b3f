#pragma once

#include <vector>

#include "tensorcast/graph.h"

namespace tensorcast {

/// What lasts from one run to the next.
struct SessionState {
  /// The value of a variable, or the position of a random op.
  struct Cell {
    Tensor value;
    uint64_t blocksUsed = 0;
  };

  /// A cell that is current, and the copy that a run works on until it has succeeded.
  struct StagedCell {
    Cell current, staged;
    bool touched = false;
  };

  /// The copy of a node's cell that this run may change.
  Cell& stage(NodeId node);
  /// Ends a run, keeping its changes or dropping them. It allocates nothing, so it cannot fail halfway.
  void finishRun(bool keep) noexcept;

  uint64_t entropy = 0;
  /// For each node, one more than the index of its cell, or 0.
  std::vector<uint32_t> cellNumbers;
  std::vector<StagedCell> cells;
  std::vector<uint32_t> touched;
};

}  // namespace tensorcast
