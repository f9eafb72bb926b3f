// Finds x / 2 * erfc(-x / sqrt(2)), however its factors are grouped, and makes it one op.

#include <cmath>
#include <numbers>

#include "graph/optimize/passes.h"
#include "numeric/error_function.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

void geluLoop(const Tile& tile) { gelu(tile.output<float>(), tile.input<float>(0), tile.count); }

/// A value as a constant multiple of another.
struct Multiple {
  Slot of;
  double factor;
};

/// Follows a value back through the steps that only scale it, and adds those to `members`.
Multiple asMultiple(const Dataflow& flow, Slot slot, const Step& reader, std::vector<Step*>& members) {
  Multiple multiple{slot, 1};
  while (Step* source = flow.soleSource(multiple.of, reader)) {
    const auto scaling = flow.scalingOf(*source);
    if (!scaling) break;
    members.push_back(source);
    multiple = {scaling->input, multiple.factor * scaling->factor};
  }
  return multiple;
}

void fuseAround(Dataflow& flow, Step& gate) {
  // What rounding sqrt(2) to float32, or its inverse, may do.
  constexpr double kSlack = 1e-7;
  std::vector<Step*> members{&gate};
  const Multiple x = asMultiple(flow, gate.inputs[0], gate, members);
  if (!(std::abs(x.factor * std::numbers::sqrt2 + 1) < kSlack)) return;
  double gain = 1;
  bool hasX = false;
  Slot result = gate.outputs[0];
  while (!hasX || gain != 0.5) {
    Step* const next = flow.soleReader(result, gate);
    if (next == nullptr) return;
    if (const auto scaling = flow.scalingOf(*next)) {
      gain *= scaling->factor;
    } else {
      if (!Dataflow::is(next, "multiply") || std::exchange(hasX, true)) return;
      const Multiple other = asMultiple(flow, otherInput(*next, result), gate, members);
      if (other.of != x.of) return;
      gain *= other.factor;
    }
    members.push_back(next);
    result = next->outputs[0];
  }
  flow.replace(members, {.op = &kGelu, .inputs = {x.of}, .outputs = {result}});
}

}  // namespace

constexpr OpDef kGelu{.name = "gelu",
                      .operands = 1,
                      .accepts = {DType::Float32},
                      .type = &kSameType,
                      .shape = firstInputShape,
                      .lower = [](Pipeline& pipeline, const Value* inputs, DType dtype) {
                        return pipeline.apply(geluLoop, dtype, {inputs[0]});
                      }};

void fuseGelu(Dataflow& flow, Step& step) {
  if (isPlainOp(step) && Dataflow::is(&step, "erfc") && flow.typeOf(step.inputs[0]).dtype == DType::Float32)
    fuseAround(flow, step);
}

}  // namespace tensorcast
