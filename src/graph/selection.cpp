#include "graph/selection.h"

#include <algorithm>

#include "ops/integer/weights.h"

namespace tensorcast {
namespace {

enum Mark : uint8_t { kNeeded = 1, kFed = 2, kInferred = 4, kRunsAnyway = 8 };

/// Past this, passing a constant's controls on to its readers could take quadratic time.
constexpr size_t kMostGuardsOfConstant = 8;

[[noreturn]] void refuseUnfed(const Graph& graph, NodeId id, NodeId fetch) {
  const char* fetchName = graph[fetch].name.c_str();
  if (graph[id].kind == NodeKind::Unsupported) {
    fail(ErrorCode::UnsupportedOp, "the fetch '{}' needs '{}', whose op is not supported; feed it, or a node after it",
         fetchName, graph[id].name.c_str());
  }
  Message message;
  graph.describe(message.append("placeholder "), id);
  fail(ErrorCode::InvalidFeed,
       message.append(" was not fed, and the fetch '{}' needs it; add it to the feeds", {fetchName}));
}

/// Appends the nodes that must run if `node` does.
void listNeeds(const Graph& graph, const Node& node, std::vector<NodeId>& needs) {
  using enum NodeKind;
  if (node.loop != kNoNode) needs.push_back(node.loop);
  if (node.kind == Output || node.kind == Loop || node.kind == Carry || node.kind == LoopEnd)
    needs.push_back(node.link);
  if (node.kind == Output && graph[node.link].kind == LoopEnd) {
    const Node& end = graph[node.link];
    needs.push_back(end.inputs[&node - &end - 1]);
  }
  if (node.kind != LoopEnd) needs.insert(needs.end(), node.inputs.begin(), node.inputs.end());
  needs.insert(needs.end(), node.controls.begin(), node.controls.end());
}

std::vector<uint8_t> markNeeded(const Graph& graph, std::span<const NodeId> fetches, std::span<const NodeId> fed) {
  std::vector<uint8_t> marks(graph.size());
  // Feeding a value that inference has used may change any shape after it.
  bool shapesHold = true;
  for (const NodeId id : fed) {
    if (marks[id] != 0) fail(ErrorCode::InvalidFeed, "'{}' is fed twice", graph[id].name.c_str());
    marks[id] = kFed;
    shapesHold &= !graph[id].type.hasValue();
  }
  std::vector<NodeId> pending;
  for (const NodeId fetch : fetches) {
    pending.push_back(fetch);
    while (!pending.empty()) {
      const NodeId id = pending.back();
      pending.pop_back();
      const Node& node = graph[id];
      const bool stopsHere = marks[id] != 0;
      marks[id] |= kNeeded;
      if (stopsHere) continue;
      if (shapesHold && node.exact && !node.mayBeDead && !node.hasEffects && node.kind == NodeKind::Op) {
        marks[id] |= kInferred;
        continue;
      }
      const bool isPlaceholder = node.kind == NodeKind::Placeholder && node.inputs.empty();
      if (isPlaceholder || node.kind == NodeKind::Unsupported) refuseUnfed(graph, id, fetch);
      listNeeds(graph, node, pending);
      if (node.kind == NodeKind::Output && (marks[node.link] & (kFed | kRunsAnyway)) == kFed) {
        marks[node.link] |= kRunsAnyway;
        if (graph[node.link].kind == NodeKind::Unsupported) refuseUnfed(graph, id, fetch);
        listNeeds(graph, graph[node.link], pending);
      }
    }
  }
  return marks;
}

}  // namespace

Selection::Selection(const Graph& graph, std::span<const NodeId> fetches, std::span<const NodeId> fed)
    : graph_(graph), fetches_(fetches), positions_(graph.size(), kNoNode) {
  const std::vector<uint8_t> marks = markNeeded(graph, fetches, fed);
  for (NodeId id = 0; id < graph.size(); ++id) {
    if ((marks[id] & kNeeded) == 0) continue;
    positions_[id] = entries.size();
    const bool isFed = (marks[id] & kFed) != 0;
    entries.push_back({id, isFed, !isFed || (marks[id] & kRunsAnyway) != 0, (marks[id] & kInferred) != 0});
  }
}

std::span<const NodeId> Selection::sourcesOf(const Entry& entry) const {
  const Node& node = graph_[entry.id];
  if (!entry.runs || entry.inferred || node.kind == NodeKind::LoopEnd) return {};
  return node.kind == NodeKind::Output ? std::span(&node.link, 1) : node.inputs;
}

void Selection::findConstants(bool conditionalToo) {
  using enum NodeKind;
  // A result that is only handed out is not worth keeping.
  std::vector<uint8_t> isRead(entries.size());
  for (const Entry& entry : entries) {
    for (const NodeId source : sourcesOf(entry)) isRead[positions_[source]] = 1;
  }
  for (Entry& entry : entries) {
    const Node& node = graph_[entry.id];
    const bool worthFolding = isRead[positions_[entry.id]] != 0 && (conditionalToo || !node.isConditional());
    const bool folds =
        (node.kind == Op && !node.op->stateful && (worthFolding || node.op->stored)) || node.kind == Output;
    entry.constant = !entry.fed && (entry.inferred || node.kind == Constant || folds);
    entry.kept = false;
    entry.guards.clear();
    if (!entry.runs || entry.inferred) continue;
    const auto inherit = [&](const Entry& from) {
      for (const NodeId guard : from.guards) entry.guards.push_back(guard);
    };
    for (const NodeId source : sourcesOf(entry)) {
      entry.constant &= entryOf(source).constant;
      if (entryOf(source).constant && node.kind != Merge) inherit(entryOf(source));
    }
    for (const NodeId control : node.controls) {
      Entry& source = entryOf(control);
      source.constant ? inherit(source) : entry.guards.push_back(control);
    }
    std::erase_if(entry.guards, [&](NodeId guard) { return !graph_[guard].mayBeDead; });
    // A heap sort takes a fraction of std::sort's code.
    std::ranges::make_heap(entry.guards);
    std::ranges::sort_heap(entry.guards);
    entry.guards.erase(std::ranges::unique(entry.guards).begin(), entry.guards.end());
    entry.constant &= entry.guards.size() <= kMostGuardsOfConstant;
  }
  for (const Entry& entry : entries) {
    if (entry.constant) continue;
    for (const NodeId source : sourcesOf(entry)) entryOf(source).kept = true;
    if (!entry.fed && graph_[entry.id].kind == Carry) entryOf(graph_[entry.id].link).kept = true;
  }
  for (const NodeId fetch : fetches_) entryOf(fetch).kept = true;
}

Results Selection::computeConstants(ConstantCache& cache) {
  Results values(entries.size());
  // Going backwards finds what the cache lacks, and how many readers each of those has.
  std::vector<uint32_t> readers(entries.size());
  std::vector<uint8_t> wanted(entries.size());
  for (size_t at = entries.size(); at-- > 0;) {
    const Entry& entry = entries[at];
    if (!entry.constant || (!entry.kept && readers[at] == 0)) continue;
    const Node& node = graph_[entry.id];
    const Tensor* known = entry.inferred || node.kind == NodeKind::Constant ? &node.type : cache.find(entry.id);
    if (node.kind == NodeKind::Output && entryOf(node.link).inferred) known = &node.type;
    if (known != nullptr) {
      values[at] = *known;
      continue;
    }
    wanted[at] = 1;
    for (const NodeId source : sourcesOf(entry)) ++readers[positions_[source]];
  }
  std::vector<const Tensor*> inputs;
  Results latest;
  for (size_t at = 0; at < entries.size(); ++at) {
    const Entry& entry = entries[at];
    const Node& node = graph_[entry.id];
    if (wanted[at] == 0) continue;
    if (node.kind == NodeKind::Output) {
      values[at] = std::move(latest[entry.id - node.link]);
    } else {
      inputs.clear();
      for (const NodeId input : node.inputs) inputs.push_back(&values[positions_[input]]);
      try {
        latest = executeOnConstants(*node.op, {inputs, node.target, node.attributes});
      } catch (const Error& error) {
        fail(error.code(), "at node '{}': {}", node.name.c_str(), error.what());
      }
      values[at] = std::move(latest[0]);
    }
    for (const NodeId source : sourcesOf(entry)) {
      if (--readers[positions_[source]] == 0 && !entryOf(source).kept) values[positions_[source]].buffer = {};
    }
    // An op with several results is left out, since it must run again if any of the others is lacking.
    if (entry.kept && node.outputs == 1) cache.add(entry.id, values[at]);
  }
  return values;
}

Results Selection::fold(ConstantCache& cache) {
  findConstants(true);
  try {
    return computeConstants(cache);
  } catch (const Error&) {
    // What failed may be in a branch that will not be taken.
    findConstants(false);
  }
  return computeConstants(cache);
}

}  // namespace tensorcast
