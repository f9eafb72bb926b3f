#pragma once

#include <vector>

#include "graph/plan.h"
#include "graph/session_state.h"

namespace tensorcast {

/// One run of a plan.
class Executor {
 public:
  Executor(const Graph& graph, Plan& plan, SessionState& state);

  std::vector<Tensor> run(std::span<const Tensor> feeds);

 private:
  const Node& nodeAt(Slot slot) const { return graph_[plan_.entries[slot].node]; }
  /// The call lasts until the next one is made.
  Call callAt(Slot slot);

  void foldConstants();
  void runEntries(bool constant);
  void computeChain(std::span<const Slot> chain);
  void computeFused(std::span<const Slot> chain);
  void compute(Slot slot);
  Tensor evaluate(Slot slot);
  Tensor draw(Slot slot);
  Tensor assign(const Node& assignment, const Tensor& value);
  const Tensor& valueOf(NodeId variable);

  const Graph& graph_;
  Plan& plan_;
  SessionState& state_;
  std::vector<Tensor> values_;
  std::vector<const Tensor*> arguments_;
};

}  // namespace tensorcast
