#include "tensorcast/session.h"

#include <algorithm>

#include "graph/executor.h"
#include "graph/optimize/optimize.h"

namespace tensorcast {
namespace {

constexpr size_t kMostPlans = 64;
/// Older plans give way while the constants that a session has worked out take more than this.
constexpr uint64_t kCacheBytes = uint64_t{256} << 20;

void checkReachable(const Node& node, const char* verb) {
  if (node.loop == kNoNode) return;
  fail(ErrorCode::InvalidGraph, "cannot {} '{}': it is inside a loop, so it has many values", verb, node.name.c_str());
}

void checkFeed(const Graph& graph, NodeId id, const Tensor& value) {
  const Tensor& type = graph[id].type;
  checkReachable(graph[id], "feed");
  if (graph[id].pinned) {
    fail(ErrorCode::InvalidFeed, "cannot feed '{}': its value was built into other nodes", graph[id].name.c_str());
  }
  if (value.dtype == type.dtype && value.shape.isCompatibleWith(type.shape)) return;
  Message message;
  graph.describe(message.append("cannot feed {} of shape {} to ", {value.dtype, value.shape}), id);
  Shape batched = value.shape;
  if (batched.rank() < kMaxRank) batched.insert(0, 1);
  if (value.dtype != type.dtype) {
    message.append(kNumeric.has(value.dtype) && kNumeric.has(type.dtype) ? "; cast it to {} first" : "", {type.dtype});
  } else if (value.shape.rank() == 0 && type.shape.rank() == 1) {
    message.append("; {} is a vector's shape, and a scalar's shape is []", {type.shape});
  } else if (batched.isCompatibleWith(type.shape)) {
    message.append("; it lacks a batch axis: wrap it in [ ], or use expandDims(x, 0), to get {}", {batched});
  } else if (type.shape.rank() == 0) {
    message.append("; that is a scalar, so feed one bare value");
  } else if (value.shape.rank() == 1 && type.shape.rank() > 1) {
    message.append("; give flat values their shape with constant(values, dtype, shape)");
  }
  fail(ErrorCode::InvalidFeed, message);
}

}  // namespace

Session::Session(Graph& graph, uint64_t entropy, Rounding rounding)
    : graph_(graph),
      rounding_(rounding),
      state_(std::make_unique<SessionState>()),
      constants_(std::make_unique<ConstantCache>()) {
  state_->entropy = entropy;
}

Session::~Session() = default;

void Session::dropCaches() {
  plans_.clear();
  planBytes_ = static_cast<int64_t>(constants_->sweep());
}

Plan& Session::planFor(std::span<const NodeId> fetches, std::span<const NodeId> fed) {
  const auto found = std::ranges::find_if(plans_, [&](const auto& plan) {
    return std::ranges::equal(plan->fetches, fetches) && std::ranges::equal(plan->fed, fed);
  });
  if (found != plans_.end()) {
    std::rotate(found, found + 1, plans_.end());
    return *plans_.back();
  }
  for (const NodeId fetch : fetches) {
    checkReachable(graph_[fetch], "fetch");
    if (graph_[fetch].type.dtype == DType::Variant) {
      fail(ErrorCode::InvalidDType, "cannot fetch '{}': it is a list or a table", graph_[fetch].name.c_str());
    }
  }
  const int64_t liveBefore = memoryUse().liveBytes;
  constants_->giveBack(graph_);
  auto plan = std::make_unique<Plan>(graph_, fetches, fed, *constants_);
  optimize(*plan, graph_, *constants_, rounding_);
  plan->schedule();
  plans_.push_back(std::move(plan));
  while ((constants_->sweep() > kCacheBytes && plans_.size() > 1) || plans_.size() > kMostPlans) {
    plans_.erase(plans_.begin());
  }
  planBytes_ = std::max<int64_t>(planBytes_ + memoryUse().liveBytes - liveBefore, 0);
  return *plans_.back();
}

uint64_t Session::positionOf(NodeId node) {
  const uint64_t position = state_->stage(node).blocksUsed;
  state_->finishRun(false);
  return position;
}

void Session::seek(NodeId node, uint64_t position) {
  state_->stage(node).blocksUsed = position;
  state_->finishRun(true);
}

Results Session::run(std::span<const NodeId> fetches, std::span<const NodeId> fed, std::span<const Tensor> feeds,
                     uint64_t maxIterations, Profile* profile) {
  for (size_t i = 0; i < fed.size(); ++i) checkFeed(graph_, fed[i], feeds[i]);
  const bool hadPlans = !plans_.empty();
  Context context = mainContext();
  context.relaxed = rounding_ == Rounding::Relaxed;
  try {
    Results results = Executor(context, graph_, planFor(fetches, fed), *state_, maxIterations).run(feeds, profile);
    state_->finishRun(true);
    return results;
  } catch (const Error& error) {
    state_->finishRun(false);
    constants_->sweep();
    if (!hadPlans || error.code() != ErrorCode::OutOfMemory) throw;
  } catch (...) {
    state_->finishRun(false);
    if (!hadPlans) throw;
  }
  // What earlier runs have cached gives way.
  dropCaches();
  return run(fetches, fed, feeds, maxIterations, profile);
}

}  // namespace tensorcast
