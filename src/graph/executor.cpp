#include "graph/executor.h"

#include <algorithm>

#include "graph/fusion.h"
#include "graph/optimize/fused_layers.h"
#include "kernels/pipeline/pipeline.h"

namespace tensorcast {

Executor::Executor(const Context& context, const Graph& graph, Plan& plan, SessionState& state, uint64_t maxIterations)
    : context_(context),
      graph_(graph),
      plan_(plan),
      state_(state),
      maxIterations_(maxIterations),
      values_(plan.values),
      dead_(plan.values.size()) {}

Executor::~Executor() {
  for (const Step& step : plan_.steps) {
    if (step.fusion != nullptr) step.fusion->finishRun();
  }
  for (Slot slot = 0; slot < values_.size(); ++slot) {
    if (!plan_.isConstant(slot) && values_[slot].hasValue()) values_[slot].buffer = {};
  }
}

Results Executor::run(std::span<const Tensor> feeds, Profile* profile) {
  for (size_t i = 0; i < feeds.size(); ++i) give(plan_.feedSlots[i], feeds[i]);
  for (size_t at = 0; at < plan_.steps.size();) {
    const double start = profile == nullptr ? 0 : profile->clock();
    const size_t done = std::exchange(at, plan_.steps[at].isLoopPart() ? runLoopPart(at) : runChain(at));
    if (profile != nullptr) record(*profile, done, profile->clock() - start);
  }
  Results results(plan_.fetchSlots.size());
  for (size_t i = 0; i < results.size(); ++i) {
    const Node& node = graph_[plan_.fetches[i]];
    if (!node.hasResult()) continue;
    if (dead_[plan_.fetchSlots[i]] != 0) {
      fail(ErrorCode::InvalidGraph, "'{}' has no value, as it is in a branch that was not taken", node.name.c_str());
    }
    results[i] = values_[plan_.fetchSlots[i]];
  }
  return results;
}

void Executor::record(Profile& profile, size_t at, double milliseconds) const {
  const auto chain = std::span(plan_.steps).subspan(at, plan_.steps[at].chain);
  const auto isAlive = [this](Slot slot) { return slot != kNoSlot && dead_[slot] == 0; };
  if (chain[0].kind != NodeKind::Op || std::ranges::none_of(chain.back().outputs, isAlive)) return;
  profile.entries.resize(plan_.steps.size());
  Profile::Entry& entry = profile.entries[at];
  entry.milliseconds += milliseconds;
  if (!entry.nodes.empty()) return;
  entry.shape = values_[*std::ranges::find_if(chain.back().outputs, isAlive)].shape;
  for (const Step& step : chain) {
    entry.nodes.push_back(step.node);
    for (const NodeId node : step.absorbed) entry.nodes.push_back(node);
  }
}

bool Executor::areAlive(std::span<const Slot> slots) const {
  return std::ranges::all_of(slots, [this](Slot slot) { return dead_[slot] == 0; });
}

void Executor::setAlive(const Step& step, bool alive) {
  for (const Slot slot : step.outputs) {
    if (slot != kNoSlot) dead_[slot] = alive ? 0 : 1;
  }
}

void Executor::give(Slot slot, Tensor value) {
  if (slot == kNoSlot) return;
  values_[slot] = std::move(value);
  dead_[slot] = 0;
}

void Executor::release(std::span<const Step> steps) {
  for (const Step& step : steps) {
    for (const Slot slot : step.releases) values_[slot].buffer = {};
  }
}

Call Executor::callOf(const Step& step) {
  arguments_.clear();
  for (const Slot input : step.inputs) arguments_.push_back(&values_[input]);
  return {.inputs = arguments_, .target = step.target, .attributes = step.attributes, .context = context_};
}

bool Executor::isLargeElementwise(const Step& step) const {
  constexpr size_t kLargeBytes = 16384;
  if (step.kind != NodeKind::Op || step.op->lower == nullptr || step.outputs[0] == kNoSlot) return false;
  const Tensor& input = values_[step.inputs[0]];
  return input.dtype == DType::Float32 && input.buffer.size() >= kLargeBytes;
}

size_t Executor::runChain(size_t at) {
  const auto chain = std::span(plan_.steps).subspan(at, plan_.steps[at].chain);
  bool alive = true;
  for (const Step& step : chain) {
    alive = areAlive(step.guards) && (step.kind == NodeKind::Merge || areAlive(step.inputs));
    setAlive(step, alive);
  }
  if (alive && (chain.size() > 1 || isLargeElementwise(chain[0]))) {
    try {
      computeFused(chain);
      alive = false;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): running the ops singly finds the one to name.
    }
  }
  for (size_t i = 0; alive && i < chain.size(); ++i) compute(chain[i]);
  release(chain);
  return at + chain.size();
}

size_t Executor::runLoopPart(size_t at) {
  const Step& step = plan_.steps[at];
  const char* name = graph_[step.node].name.c_str();
  const bool alive = areAlive(step.guards) && areAlive(step.inputs);
  if (step.kind == NodeKind::LoopEnd) {
    if (!alive) fail(ErrorCode::InvalidGraph, "the loop '{}' is given a value from a branch that was not taken", name);
    if (++iterations_ > maxIterations_) {
      fail(ErrorCode::LimitExceeded, "at the loop '{}', the run is past maxIterations, {}; raise that if it is meant",
           name, maxIterations_);
    }
  } else if (!alive || (step.kind == NodeKind::LoopTest && choiceOf(step, step.inputs[0]) == 0)) {
    setAlive(step, alive);
    release(std::span(plan_.steps).subspan(at, step.jump + 1 - at));
    return step.jump + 1;
  }
  if (step.kind == NodeKind::LoopTest) {
    release({&step, 1});
    return at + 1;
  }
  // The next value of one may be the present value of another.
  carried_.clear();
  for (const Slot input : step.inputs) carried_.push_back(values_[input]);
  release({&step, 1});
  for (size_t i = 0; i < carried_.size(); ++i) {
    const Shape& declared = graph_[step.carries[i]].type.shape;
    if (!carried_[i].shape.isCompatibleWith(declared)) {
      fail(ErrorCode::InvalidShape, "a variable of the loop '{}' has shape {}, but was declared {}", name,
           carried_[i].shape, declared);
    }
    give(step.outputs[i], std::move(carried_[i]));
  }
  return (step.kind == NodeKind::Loop ? at : step.jump) + 1;
}

int Executor::choiceOf(const Step& step, Slot slot) const {
  const Tensor& choice = values_[slot];
  if (choice.size() != 1) {
    fail(ErrorCode::InvalidShape, "the condition of '{}' has shape {}, but must be one value",
         graph_[step.node].name.c_str(), choice.shape);
  }
  return choice.dtype == DType::Bool ? *choice.data<uint8_t>() : *choice.data<int32_t>();
}

Buffer Executor::reusableBuffer(std::span<const Step> chain) const {
  // A sum or a product writes each element after reading it. With floats throughout, nothing is refused halfway.
  const std::string_view name = chain.back().op->name;
  const auto givesFloats = [this](const Step& step) { return values_[step.outputs[0]].dtype == DType::Float32; };
  if ((name != "add" && name != "multiply") || !std::ranges::all_of(chain, givesFloats)) return {};
  const Shape& shape = values_[chain.back().outputs[0]].shape;
  for (const Step& step : chain) {
    for (const Slot slot : step.releases) {
      const Tensor& value = values_[slot];
      const bool fits = value.hasValue() && value.dtype == DType::Float32 && value.shape == shape;
      if (fits && value.buffer.references() == 1) return value.buffer;
    }
  }
  return {};
}

void Executor::computeFused(std::span<const Step> chain) {
  for (const Step& step : chain) values_[step.outputs[0]] = infer(*step.op, callOf(step));
  Tensor& last = values_[chain.back().outputs[0]];
  Tensor result{last.dtype, last.shape, reusableBuffer(chain)};
  if (!result.hasValue()) result = Tensor::allocate(last.dtype, last.shape);

  Pipeline pipeline;
  struct Lowered {
    Slot slot;
    Value value;
  } lowered[4 * kMostFusedOps];
  Lowered* end = lowered;
  for (const Step& step : chain) {
    const Slot slot = step.outputs[0];
    if (values_[slot].shape.elements() != result.shape.elements()) {
      // It is broadcast later in the chain, so computing it apart does the work once.
      compute(step);
      continue;
    }
    Value inputs[3];
    Value* next = inputs;
    for (const Slot input : step.inputs) {
      const Lowered* found = std::ranges::find(lowered, end, input, &Lowered::slot);
      if (found == end) *end++ = {input, pipeline.input(values_[input], result.shape)};
      *next++ = found->value;
    }
    *end++ = {slot, step.op->lower(pipeline, inputs, values_[slot].dtype)};
  }
  pipeline.run(end[-1].value, result.data(), result.size());
  last = std::move(result);
}

void Executor::computeFusion(const Step& step) {
  fusionResults_.resize(step.outputs.size());
  bool done = false;
  try {
    done = step.fusion->run(callOf(step), fusionResults_);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): running the originals finds the one to name.
  }
  for (size_t i = 0; done && i < step.outputs.size(); ++i) give(step.outputs[i], std::move(fusionResults_[i]));
  if (done) return;
  fusionResults_.clear();
  for (const Step& original : step.originals) compute(original);
  for (const Step& original : step.originals) {
    for (const Slot slot : original.outputs) {
      if (slot != kNoSlot && std::ranges::count(step.outputs, slot) == 0) values_[slot].buffer = {};
    }
  }
}

void Executor::compute(const Step& step) {
  if (step.fusion != nullptr) return computeFusion(step);
  try {
    evaluate(step);
  } catch (const Error& error) {
    if (step.kind == NodeKind::Variable) throw;
    fail(error.code(), "at node '{}': {}", graph_[step.node].name.c_str(), error.what());
  }
}

void Executor::evaluate(const Step& step) {
  using enum NodeKind;
  const Node& node = graph_[step.node];
  const Slot output = step.outputs[0];
  const auto input = [&]() -> const Tensor& { return values_[step.inputs[0]]; };
  switch (step.kind) {
    case Op:
      return runOp(step);
    case Placeholder:
      if (!input().shape.isCompatibleWith(node.type.shape)) {
        fail(ErrorCode::InvalidShape, "the default has shape {}, not {}", input().shape, node.type.shape);
      }
      return give(output, input());
    case Variable:
      return give(output, valueOf(step.node));
    case Read:
      return give(output, valueOf(node.link));
    case IsInitialized: {
      const Tensor answer = Tensor::allocate(DType::Bool, {});
      *answer.data<bool>() = state_.stage(node.link).value.hasValue();
      return give(output, answer);
    }
    case Initializer:
      assign(step, input());
      return;
    case Assignment:
      return give(output, assign(step, input()));
    case Switch: {
      const size_t taken = std::min<size_t>(choiceOf(step, step.inputs[1]), step.outputs.size() - 1);
      setAlive(step, false);
      return give(step.outputs[taken], input());
    }
    case Merge: {
      const auto found = std::ranges::find(step.inputs, 0, [this](Slot slot) { return dead_[slot]; });
      if (found == step.inputs.end()) return setAlive(step, false);
      const Tensor position = Tensor::allocate(DType::Int32, {});
      *position.data<int32_t>() = found - step.inputs.begin();
      give(step.outputs[1], position);
      return give(output, values_[*found]);
    }
    default:
      return;
  }
}

void Executor::runOp(const Step& step) {
  Call call = callOf(step);
  if (step.fused != nullptr) {
    const bool addendIsSpare =
        call.hasInput(1) && call[1].buffer.references() == 1 && std::ranges::count(step.releases, step.inputs[1]) > 0;
    return give(step.outputs[0], step.fused->run(call, addendIsSpare));
  }
  RandomState random{state_.entropy, step.node};
  if (step.op->stateful) {
    if (call.attributes.has(kRandomKey)) {
      random.key = static_cast<uint64_t>(call.get(kRandomKey));
      random.stream = static_cast<uint64_t>(call.get(kRandomStream));
    }
    random.blocksUsed = state_.stage(step.node).blocksUsed;
    call.random = &random;
  }
  if (step.outputs.size() == 1) {
    give(step.outputs[0], execute(*step.op, call));
  } else {
    Results results = executeAll(*step.op, call);
    if (results.size() != step.outputs.size()) {
      fail(ErrorCode::InvalidShape, "there are {} results, not {}", results.size(), step.outputs.size());
    }
    for (size_t i = 0; i < results.size(); ++i) give(step.outputs[i], std::move(results[i]));
  }
  if (step.op->stateful) state_.stage(step.node).blocksUsed = random.blocksUsed;
}

const Tensor& Executor::valueOf(NodeId variable) {
  const Tensor& value = state_.stage(variable).value;
  if (!value.hasValue()) {
    fail(ErrorCode::UninitializedVariable,
         "variable '{}' is uninitialized in this session; first run its initializer, or globalVariablesInitializer()",
         graph_[variable].name.c_str());
  }
  return value;
}

Tensor Executor::assign(const Step& step, const Tensor& value) {
  const NodeId variable = graph_[step.node].link;
  const Node& node = graph_[variable];
  if (step.op == nullptr) {
    checkAssignment(node, node.type.shape, value);
    return state_.stage(variable).value = value;
  }
  const Tensor* operands[] = {&valueOf(variable), &value};
  checkAssignment(node, operands[0]->shape, value);
  return state_.stage(variable).value = execute(*step.op, {operands});
}

}  // namespace tensorcast
