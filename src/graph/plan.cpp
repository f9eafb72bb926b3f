#include "graph/plan.h"

namespace tensorcast {
namespace {

enum Mark : uint8_t { kNeeded = 1, kFed = 2 };

[[noreturn]] void refuseUnfed(const Graph& graph, NodeId placeholder, NodeId fetch) {
  Message message;
  graph.describe(message.append("placeholder "), placeholder);
  fail(ErrorCode::InvalidFeed,
       message.append(" was not fed, and the fetch '{}' needs it; add it to the feeds", {graph[fetch].name.c_str()}));
}

std::vector<uint8_t> markNeeded(const Graph& graph, std::span<const NodeId> fetches, std::span<const NodeId> fed) {
  std::vector<uint8_t> marks(graph.size());
  for (const NodeId id : fed) {
    if (marks[id] != 0) fail(ErrorCode::InvalidFeed, "'{}' is fed twice", {graph[id].name.c_str()});
    marks[id] = kFed;
  }
  std::vector<NodeId> pending;
  for (const NodeId fetch : fetches) {
    pending.push_back(fetch);
    while (!pending.empty()) {
      const NodeId id = pending.back();
      pending.pop_back();
      const bool stopsHere = marks[id] != 0;
      marks[id] |= kNeeded;
      if (stopsHere) continue;
      if (graph[id].kind == NodeKind::Placeholder && graph[id].inputs.empty()) refuseUnfed(graph, id, fetch);
      for (const NodeId input : graph[id].inputs) pending.push_back(input);
    }
  }
  return marks;
}

}  // namespace

Plan::Plan(const Graph& graph, std::span<const NodeId> fetches, std::span<const NodeId> fed)
    : fetches(fetches.begin(), fetches.end()), fed(fed.begin(), fed.end()) {
  const std::vector<uint8_t> marks = markNeeded(graph, fetches, fed);
  std::vector<Slot> slotOf(graph.size(), kNoSlot);
  for (NodeId id = 0; id < graph.size(); ++id) {
    if ((marks[id] & kNeeded) == 0) continue;
    const Node& node = graph[id];
    const bool isFed = (marks[id] & kFed) != 0;
    const Slot slot = slotOf[id] = entries.size();
    const uint32_t firstInput = inputSlots.size();
    bool constant = !isFed && (node.kind == NodeKind::Constant || node.kind == NodeKind::Op);
    for (size_t i = 0; !isFed && i < node.inputs.size(); ++i) {
      inputSlots.push_back(slotOf[node.inputs[i]]);
      constant = constant && entries[inputSlots.back()].constant;
    }
    entries.push_back({id, firstInput, inputSlots.size() - firstInput, slot, kNoSlot, 0, isFed, constant});
  }
  for (const NodeId id : fetches) fetchSlots.push_back(slotOf[id]);
  for (const NodeId id : fed) feedSlots.push_back(slotOf[id]);
  fuseAndFindLastUses(graph);
}

void Plan::fuseAndFindLastUses(const Graph& graph) {
  const auto isElementwise = [&](const Entry& entry) {
    const Node& node = graph[entry.node];
    return !entry.fed && node.kind == NodeKind::Op && node.op->lower != nullptr;
  };
  std::vector<uint8_t> hasManyReaders(entries.size());
  std::vector<uint8_t> fusedCount(entries.size());
  std::vector<Slot> chainEnd(entries.size(), kNoSlot);
  for (const Slot slot : fetchSlots) entries[slot].lastUse = kNoSlot;

  // Going backwards, an entry's readers all have their owners by the time it is reached.
  for (Slot slot = entries.size(); slot-- > 0;) {
    Entry& entry = entries[slot];
    const Slot reader = entry.lastUse;
    if (reader != kNoSlot && hasManyReaders[slot] == 0 && isElementwise(entry) && isElementwise(entries[reader]) &&
        fusedCount[reader] + 1U < kMostFusedOps) {
      entry.owner = reader;
      entries[chainEnd[reader]].nextFused = slot;
      ++fusedCount[reader];
    }
    chainEnd[entry.owner] = slot;
    for (const Slot input : inputsOf(slot)) {
      Entry& source = entries[input];
      if (source.lastUse != 0 && source.lastUse != entry.owner) hasManyReaders[input] = 1;
      source.lastUse = source.constant && !entry.constant ? kNoSlot : std::max(source.lastUse, entry.owner);
    }
  }
}

}  // namespace tensorcast
