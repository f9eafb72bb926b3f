#pragma once

#include <vector>

#include "graph/plan.h"
#include "graph/session_state.h"
#include "tensorcast/session.h"

namespace tensorcast {

/// One run of a plan.
class Executor {
 public:
  Executor(const Context& context, const Graph& graph, Plan& plan, SessionState& state, uint64_t maxIterations);
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  ~Executor();

  Results run(std::span<const Tensor> feeds, Profile* profile);

 private:
  bool areAlive(std::span<const Slot> slots) const;
  void setAlive(const Step& step, bool alive);
  void give(Slot slot, Tensor value);
  void release(std::span<const Step> steps);
  /// The call lasts until the next one is made.
  Call callOf(const Step& step);

  /// Each gives the position of the next step.
  size_t runChain(size_t at);
  size_t runLoopPart(size_t at);

  void record(Profile& profile, size_t at, double milliseconds) const;
  /// Such a step runs as a chain even when it is alone, which lets it write over an input.
  bool isLargeElementwise(const Step& step) const;
  /// That of an input which nothing else has, and which the chain's result may replace; or none.
  Buffer reusableBuffer(std::span<const Step> chain) const;
  void computeFused(std::span<const Step> chain);
  void computeFusion(const Step& step);
  void compute(const Step& step);
  void evaluate(const Step& step);
  void runOp(const Step& step);
  int choiceOf(const Step& step, Slot slot) const;
  Tensor assign(const Step& step, const Tensor& value);
  const Tensor& valueOf(NodeId variable);

  const Context& context_;
  const Graph& graph_;
  Plan& plan_;
  SessionState& state_;
  uint64_t maxIterations_, iterations_ = 0;
  std::vector<Tensor>& values_;
  std::vector<uint8_t> dead_;
  std::vector<const Tensor*> arguments_;
  Results carried_, fusionResults_;
};

}  // namespace tensorcast
