#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tensorcast/graph.h"

namespace tensorcast {

struct Plan;
struct SessionState;

/// Runs a graph, which must outlive its runs, and holds the state of its variables and random ops.
class Session {
 public:
  /// `entropy` is the key of the random ops that have no seed.
  Session(const Graph& graph, uint64_t entropy);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Gives one tensor per fetch; that of a node without a result has no buffer. A run that fails changes nothing.
  std::vector<Tensor> run(std::span<const NodeId> fetches, std::span<const NodeId> fed, std::span<const Tensor> feeds);

 private:
  Plan& planFor(std::span<const NodeId> fetches, std::span<const NodeId> fed);

  const Graph& graph_;
  std::unique_ptr<SessionState> state_;
  /// The most recently used is last.
  std::vector<std::unique_ptr<Plan>> plans_;
};

}  // namespace tensorcast
