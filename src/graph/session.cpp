#include "tensorcast/session.h"

#include <algorithm>

#include "graph/executor.h"

namespace tensorcast {
namespace {

constexpr size_t kMostPlans = 64;

void checkFeed(const Graph& graph, NodeId id, const Tensor& value) {
  const Tensor& type = graph[id].type;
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

Session::Session(const Graph& graph, uint64_t entropy) : graph_(graph), state_(std::make_unique<SessionState>()) {
  state_->entropy = entropy;
}

Session::~Session() = default;

Plan& Session::planFor(std::span<const NodeId> fetches, std::span<const NodeId> fed) {
  const auto found = std::ranges::find_if(plans_, [&](const auto& plan) {
    return std::ranges::equal(plan->fetches, fetches) && std::ranges::equal(plan->fed, fed);
  });
  std::unique_ptr<Plan> plan = found == plans_.end() ? std::make_unique<Plan>(graph_, fetches, fed) : std::move(*found);
  if (found != plans_.end()) {
    plans_.erase(found);
  } else if (plans_.size() == kMostPlans) {
    plans_.erase(plans_.begin());
  }
  return *plans_.emplace_back(std::move(plan));
}

std::vector<Tensor> Session::run(std::span<const NodeId> fetches, std::span<const NodeId> fed,
                                 std::span<const Tensor> feeds) {
  for (size_t i = 0; i < fed.size(); ++i) checkFeed(graph_, fed[i], feeds[i]);
  try {
    std::vector<Tensor> results = Executor(graph_, planFor(fetches, fed), *state_).run(feeds);
    state_->finishRun(true);
    return results;
  } catch (...) {
    state_->finishRun(false);
    throw;
  }
}

}  // namespace tensorcast
