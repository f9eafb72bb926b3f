#include "graph/optimize/narrow_weights.h"

#include "graph/optimize/dataflow.h"
#include "kernels/narrow/narrow_weights.h"
#include "kernels/relaxed/relaxed.h"
#include "ops/rules.h"

namespace tensorcast {
namespace {

/// A layer with so many weights stays narrow even where that is slower.
constexpr size_t kLargeLayer = size_t{1} << 19;
/// Below so many, Winograd's savings are worth more than the memory.
constexpr size_t kLargeWinogradLayer = size_t{1} << 16;

bool hasFusedMultiplyAdd() {
  bool (*const volatile throughTable)() = relaxedIsPresent;
  return throughTable();
}

bool isWorthKeeping(const Tensor& weights, Rounding rounding) {
  if (rounding == Rounding::Eager) return false;
  if (weights.size() >= kLargeLayer) return true;
  const NarrowWeights& narrow = *NarrowWeights::in(weights);
  if (!narrow.form().narrowsInput) return false;
  const bool suitsWinograd = weights.shape.rank() == 4 && weights.shape[0] == 3 && weights.shape[1] == 3;
  if (rounding != Rounding::Relaxed || !hasFusedMultiplyAdd())
    return !suitsWinograd || weights.size() >= kLargeWinogradLayer;
  // Against fused multiply-add, it takes about so many weights to pay for narrowing an input or scaling an output.
  constexpr size_t kWeightsToPay = 32;
  return !suitsWinograd && weights.size() >= kWeightsToPay * (narrow.layout().depth + narrow.layout().columns);
}

bool isOp(const Step& step, std::string_view name) { return step.kind == NodeKind::Op && Dataflow::is(&step, name); }

bool looksUpRows(const Plan& plan, const Step& step, size_t input) {
  if (input != 0 || !isOp(step, "gather") || !plan.isConstant(step.inputs[2])) return false;
  const Tensor& table = plan.values[step.inputs[0]];
  const Tensor& axis = plan.values[step.inputs[2]];
  const bool isFirstAxis = axis.size() == 1 && isInteger(axis.dtype) && firstElement<int64_t>(axis, DType::Int64) == 0;
  return isFirstAxis && table.shape.rank() == 2 && NarrowWeights::in(table)->rows() == table.shape.product(0, 1);
}

void widen(Plan& plan, Slot slot) {
  plan.values[slot] = NarrowWeights::widened(plan.values[slot]);
  plan.constant[slot] = 1;
}

/// Widens the weights that are fetched, or that a step reads in a way that `canRead` does not allow.
template <class CanRead>
void widenUnless(Plan& plan, CanRead canRead) {
  for (const Step& step : plan.steps) {
    for (size_t input = 0; input < step.inputs.size(); ++input) {
      const Slot slot = step.inputs[input];
      if (NarrowWeights::in(plan.values[slot]) != nullptr && !canRead(step, input)) widen(plan, slot);
    }
  }
  for (const Slot slot : plan.fetchSlots) {
    if (NarrowWeights::in(plan.values[slot]) != nullptr) widen(plan, slot);
  }
}

void countAsConstants(Plan& plan, bool constant) {
  for (Slot slot = 0; slot < plan.values.size(); ++slot) {
    if (NarrowWeights::in(plan.values[slot]) != nullptr) plan.constant[slot] = constant ? 1 : 0;
  }
}

}  // namespace

void chooseNarrowWeights(Plan& plan, Rounding rounding) {
  widenUnless(plan, [&](const Step& step, size_t input) {
    const bool weighs = input == 1 && (isOp(step, "conv2d") || isOp(step, "matmul") || isOp(step, "einsum"));
    return weighs ? isWorthKeeping(plan.values[step.inputs[1]], rounding) : looksUpRows(plan, step, input);
  });
  countAsConstants(plan, false);
}

void settleNarrowWeights(Plan& plan) {
  widenUnless(plan, [&](const Step& step, size_t input) { return looksUpRows(plan, step, input); });
  countAsConstants(plan, true);
}

}  // namespace tensorcast
