#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "graph/fusion.h"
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
  /// The step that gives a value, whoever else reads it, likewise; or null.
  Step* sourceOf(Slot slot, const Step& reader) const { return mergeable(uses_[slot].source, reader); }

  /// Whether anything but these steps needs a value. Each is listed once.
  bool isReadOutside(Slot slot, const std::vector<Step*>& steps) const;
  /// Up to `most` steps from `first` on, but none past a part of a loop.
  std::span<Step> stepsFrom(Step& first, size_t most) const;
  bool isInLoop(const Step& step) const { return inLoop_[&step - plan_.steps.data()] != 0; }

  /// As far as the graph knows it.
  const Tensor& typeOf(Slot slot) const { return plan_.values[slot]; }
  /// The constant in a slot, or null.
  const Tensor* constantIn(Slot slot) const { return plan_.isConstant(slot) ? &plan_.values[slot] : nullptr; }
  /// The constant that a step of two inputs has at `index`, if that is one float32 which adds no axis to the other.
  std::optional<float> scalarAt(const Step& step, size_t index) const;

  /// Whether the slot `axes` is a constant that names the last axis of `value`, and no other.
  bool namesLastAxis(Slot axes, Slot value) const;

  struct Scaling {
    Slot input;
    double factor;
  };
  /// What a step does, if it only negates a value, or multiplies or divides it by a constant number.
  std::optional<Scaling> scalingOf(const Step& step) const;

  /// Replaces two steps by one, in the place of the later. It has the outputs of that, and is otherwise `kept`.
  Step& merge(Step& kept, Step& absorbed);
  /// What takes the place of several steps: an op, or else a fusion.
  struct Replacement {
    const OpDef* op = nullptr;
    std::vector<Slot> inputs, outputs;
    std::shared_ptr<Fusion> fusion = {};
  };
  /// Puts one step in the place of the last of `members`. If any other step needs a value of theirs that it would not
  /// give, or not in time, it changes nothing and gives false.
  bool replace(const std::vector<Step*>& members, const Replacement& replacement);
  /// Notes that a step no longer reads a value, and says whether any other does.
  bool forget(Slot slot) { return --uses_[slot].count > 0; }
  /// Takes out the steps that were absorbed.
  void compact();

  static bool is(const Step* step, std::string_view op) {
    return step != nullptr && step->kind == NodeKind::Op && !step->outputs.empty() && step->fused == nullptr &&
           step->op->name == op;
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
  std::vector<uint8_t> inLoop_;
};

/// Whether a step is an op that has not been absorbed, and whose only result is needed.
inline bool isPlainOp(const Step& step) {
  return step.kind == NodeKind::Op && step.outputs.size() == 1 && step.outputs[0] != kNoSlot;
}

/// The input of a step of two that is not `one`.
inline Slot otherInput(const Step& step, Slot one) { return step.inputs[step.inputs[0] == one ? 1 : 0]; }

/// An attribute of a step whose definition is private to its op.
template <class T>
T attributeOf(const Step& step, std::string_view name) {
  const auto found = std::ranges::find(step.op->attributes, name, &AttributeDef::name);
  return Attributes(step.attributes).get(*static_cast<const Attribute<T>*>(*found));
}

}  // namespace tensorcast
