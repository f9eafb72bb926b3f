// The last pass over a plan: what runs together, where loops jump, and when each value is freed.

#include <algorithm>

#include "graph/plan.h"

namespace tensorcast {
namespace {

constexpr uint32_t kNoStep = UINT32_MAX;
constexpr uint32_t kManySteps = UINT32_MAX - 1;

bool isElementwise(const Plan& plan, const Step& step) {
  return step.kind == NodeKind::Op && step.op->lower != nullptr && step.outputs[0] != kNoSlot &&
         plan.values[step.inputs.back()].dtype != DType::String;
}

/// Moves each elementwise step that only one chain reads to just before the end of that chain.
void fuseChains(Plan& plan) {
  std::vector<Step>& steps = plan.steps;
  std::vector<uint32_t> readerOf(plan.values.size(), kNoStep);
  for (const Slot slot : plan.fetchSlots) readerOf[slot] = kManySteps;
  // From a chain's end, `earlier` leads through its members, latest first.
  std::vector<uint32_t> earlier(steps.size(), kNoStep);
  std::vector<uint32_t> firstOf(steps.size());
  std::vector<uint32_t> ends;
  uint32_t nextLoopPart = steps.size();
  // Going backwards, a step's readers are all in their chains by the time it is reached.
  for (uint32_t at = steps.size(); at-- > 0;) {
    const Step& step = steps[at];
    if (step.isLoopPart()) nextLoopPart = at;
    uint32_t end = isElementwise(plan, step) ? readerOf[step.outputs[0]] : kNoStep;
    if (end < nextLoopPart && isElementwise(plan, steps[end]) && steps[end].chain < kMostFusedOps &&
        steps[end].guards == step.guards) {
      earlier[firstOf[end]] = at;
      ++steps[end].chain;
    } else {
      ends.push_back(end = at);
    }
    firstOf[end] = at;
    for (const Slot input : step.inputs) {
      readerOf[input] = readerOf[input] == kNoStep || readerOf[input] == end ? end : kManySteps;
    }
    for (const Slot guard : step.guards) readerOf[guard] = kManySteps;
  }
  std::vector<Step> ordered(steps.size());
  size_t next = steps.size();
  for (const uint32_t end : ends) {
    const uint32_t length = std::exchange(steps[end].chain, 1);
    for (uint32_t at = end; at != kNoStep; at = earlier[at]) ordered[--next] = std::move(steps[at]);
    ordered[next].chain = length;
  }
  steps = std::move(ordered);
}

void linkLoops(std::vector<Step>& steps) {
  std::vector<uint32_t> open;
  for (uint32_t at = 0; at < steps.size(); ++at) {
    if (!steps[at].isLoopPart()) continue;
    if (steps[at].kind != NodeKind::LoopEnd) {
      open.push_back(at);
      continue;
    }
    // The test, and then the start.
    for (int part = 0; part < 2; ++part) {
      steps[steps[at].jump = open.back()].jump = at;
      open.pop_back();
    }
  }
}

void findLastUses(Plan& plan) {
  std::vector<Step>& steps = plan.steps;
  // One more than the position of the step that gives or last reads each value; 0 for feeds and constants.
  std::vector<uint32_t> born(plan.values.size());
  std::vector<uint32_t> lastUse(plan.values.size());
  std::vector<uint32_t> loops;
  for (uint32_t at = 0; at < steps.size(); ++at) {
    const Step& step = steps[at];
    for (const Slot input : step.inputs) {
      // A loop reads a value from outside on every pass.
      const auto outermost = std::ranges::find_if(loops, [&](uint32_t loop) { return loop + 1 > born[input]; });
      lastUse[input] = std::max(lastUse[input], 1 + (outermost == loops.end() ? at : steps[*outermost].jump + 1));
    }
    if (step.kind == NodeKind::Loop) loops.push_back(at);
    if (step.kind == NodeKind::LoopEnd) loops.pop_back();
    for (const Slot output : step.outputs) {
      if (output == kNoSlot || born[output] != 0) continue;
      born[output] = at + 1;
      lastUse[output] = 1 + (step.kind == NodeKind::Loop ? step.jump + 1 : at);
    }
  }
  for (const Slot slot : plan.fetchSlots) lastUse[slot] = kNoStep;
  for (Slot slot = 0; slot < lastUse.size(); ++slot) {
    if (lastUse[slot] == 0) {
      plan.values[slot].buffer = {};
    } else if (lastUse[slot] != kNoStep && !plan.isConstant(slot)) {
      steps[lastUse[slot] - 1].releases.push_back(slot);
    }
  }
}

}  // namespace

void Plan::schedule() {
  fuseChains(*this);
  linkLoops(steps);
  findLastUses(*this);
}

}  // namespace tensorcast
