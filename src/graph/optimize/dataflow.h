#pragma once

#include <optional>
#include <string_view>

#include "graph/plan.h"

namespace tensorcast {

/// Who gives and who reads each value of a plan, for passes that merge steps.
class Dataflow {
 public:
  explicit Dataflow(Plan& plan);

  /// The step of an op that alone reads a value, and that may be merged with `partner`; or null.
  Step* soleReader(Slot slot, const Step& partner) const;
  /// The two steps that alone read a value, likewise; or nulls.
  std::pair<Step*, Step*> twoReaders(Slot slot, const Step& partner) const;
  /// The step that gives a value which only `reader` reads, likewise; or null.
  Step* soleSource(Slot slot, const Step& reader) const;

  /// Replaces two steps by one, in the place of the later. It has the outputs of that, and is otherwise `kept`.
  Step& merge(Step& kept, Step& absorbed);
  /// Notes that a step no longer reads a value, and says whether any other does.
  bool forget(Slot slot) { return --uses_[slot].count > 0; }
  /// Takes out the steps that were absorbed.
  void compact();

  static bool is(const Step* step, std::string_view op) {
    return step != nullptr && step->fused == nullptr && step->op->name == op;
  }

 private:
  struct Uses {
    /// Fetches and guards count too, but are not among the steps.
    uint32_t count = 0;
    Step* source = nullptr;
    Step* readers[2] = {};
  };

  Step* mergeable(Step* step, const Step& partner) const;

  Plan& plan_;
  std::vector<Uses> uses_;
  /// For each step, how many parts of loops come before it.
  std::vector<uint32_t> stretch_;
};

/// Whether a step is an op that has not been absorbed, and whose only result is needed.
inline bool isPlainOp(const Step& step) {
  return step.kind == NodeKind::Op && step.outputs.size() == 1 && step.outputs[0] != kNoSlot;
}

}  // namespace tensorcast
