#pragma once

#include <memory>
#include <span>
#include <vector>

#include "tensorcast/graph.h"

namespace tensorcast {

class ConstantCache;
struct Plan;
struct SessionState;

/// Where the time of a run went.
struct Profile {
  /// Nodes that ran as one step.
  struct Entry {
    std::vector<NodeId> nodes;
    double milliseconds = 0;
    /// Of its result, the first time that it ran.
    Shape shape;
  };

  /// The time in milliseconds.
  double (*clock)();
  /// One for each step of the plan. Those that did not run have no nodes.
  std::vector<Entry> entries = {};
};

/// How far a session's results may stray from those of eager calls.
enum class Rounding : uint8_t {
  /// Not by a bit.
  Eager,
  /// A plan may fold arithmetic into weights and fuse ops, which changes last bits alike on every machine. The graph
  /// can
  /// have no other session.
  Reassociated,
  /// Products may also use fused multiply-add, where the engine has it.
  Relaxed,
};

/// Runs a graph, which must outlive its runs, and holds the state of its variables and random ops.
class Session {
 public:
  /// `entropy` is the key of the random ops that have no seed.
  Session(Graph& graph, uint64_t entropy, Rounding rounding = Rounding::Eager);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Gives one tensor per fetch; that of a node without a result has no buffer. A run that fails changes nothing.
  /// `maxIterations` bounds the passes of all its loops together.
  Results run(std::span<const NodeId> fetches, std::span<const NodeId> fed, std::span<const Tensor> feeds,
              uint64_t maxIterations = UINT64_MAX, Profile* profile = nullptr);

  /// How many blocks a random op has drawn.
  uint64_t positionOf(NodeId node);
  void seek(NodeId node, uint64_t position);

  /// About how much of the heap its variables and plans take.
  uint64_t heldBytes() const;
  /// Writes or reads its state, as for a graph. Reading needs the graph.
  void transfer(Archive& archive);
  void vacate();

 private:
  /// Frees the plans and what they have worked out, which the next run makes again.
  void dropCaches();
  Plan& planFor(std::span<const NodeId> fetches, std::span<const NodeId> fed);

  Graph& graph_;
  Rounding rounding_;
  /// What making its plans has added to the heap.
  int64_t planBytes_ = 0;
  std::unique_ptr<SessionState> state_;
  std::unique_ptr<ConstantCache> constants_;
  /// The most recently used is last.
  std::vector<std::unique_ptr<Plan>> plans_;
};

}  // namespace tensorcast
