// Entry points for graphs and sessions. Each comment gives the request's words, then the reply's.

#include <emscripten/bind.h>
#include <emscripten/emscripten.h>

#include "bindings/channel.h"
#include "numeric/crc32c.h"
#include "tensorcast/session.h"

namespace tensorcast {
namespace {

using namespace channel;

/// -> address.
int createGraph() {
  return guarded([] { Writer().number(addressOf(new Graph)); });
}

void destroyGraph(uint32_t graph) { delete fromAddress<Graph>(graph); }

/// Puts in the text the names of the node kinds, in order.
void describeNodeKinds() { setText(kNodeKindNames); }

/// A tensor or a type (for an op, its target dtype), inputs, controls, attributes -> id, a count, and that many types.
/// The name is the text.
int addNode(uint32_t graphAddress, int kind, uint32_t op, uint32_t link, uint32_t outputs) {
  return guarded([=] {
    Graph& graph = *fromAddress<Graph>(graphAddress);
    Node node{.kind = static_cast<NodeKind>(kind),
              .name = text(),
              .op = fromAddress<const OpDef>(op),
              .link = link,
              .outputs = outputs};
    Reader request;
    request.tensor(node.type);
    node.target = node.type.dtype;
    node.inputs = request.indices();
    node.controls = request.indices();
    const Numbers attributes = request.numbers();
    node.attributes.assign(attributes.begin(), attributes.end());
    const NodeId id = graph.add(std::move(node));
    reserveReply(graph[id].outputs);
    Writer reply;
    reply.number(id);
    reply.number(graph[id].outputs);
    for (NodeId output = id; output < graph.size(); ++output) reply.type(graph[output].type);
  });
}

/// -> tensor, if the node's value is known.
bool pinNode(uint32_t graph, uint32_t id) {
  const Tensor* value = nullptr;
  guarded([&] { value = fromAddress<Graph>(graph)->pin(id); });
  if (value != nullptr) Writer().tensor(Tensor(*value));
  return value != nullptr;
}

/// The label is the text.
int labelNode(uint32_t graph, uint32_t id) {
  return guarded([=] { fromAddress<Graph>(graph)->rename(id, text()); });
}

void abandonLoop(uint32_t graph) { fromAddress<Graph>(graph)->abandonLoop(); }

/// -> address.
int createSession(uint32_t graph, uint32_t entropyLow, uint32_t entropyHigh, int rounding) {
  return guarded([=] {
    const uint64_t entropy = entropyLow | (uint64_t{entropyHigh} << 32);
    Writer().number(addressOf(new Session(*fromAddress<Graph>(graph), entropy, static_cast<Rounding>(rounding))));
  });
}

void destroySession(uint32_t session) { delete fromAddress<Session>(session); }

/// -> the position of a random op.
int streamPosition(uint32_t session, uint32_t node) {
  return guarded([=] { Writer().number(static_cast<double>(fromAddress<Session>(session)->positionOf(node))); });
}

int seekStream(uint32_t session, uint32_t node, double position) {
  return guarded([=] { fromAddress<Session>(session)->seek(node, static_cast<uint64_t>(position)); });
}

/// That of the last run that asked for one.
Profile& lastProfile() {
  static Profile profile{emscripten_get_now};
  return profile;
}

/// -> a count, and for each step its milliseconds, its nodes and its result's sizes.
int takeProfile() {
  return guarded([] {
    const std::vector<Profile::Entry> entries = std::move(lastProfile().entries);
    size_t nodes = 0;
    for (const Profile::Entry& entry : entries) nodes += entry.nodes.size();
    // A tensor takes more words than any of these.
    reserveReply(1 + entries.size() + nodes / kMaxRank);
    Writer reply;
    reply.number(entries.size());
    for (const Profile::Entry& entry : entries) {
      reply.number(entry.milliseconds);
      reply.number(entry.nodes.size());
      for (const NodeId node : entry.nodes) reply.number(node);
      reply.number(entry.shape.rank());
      for (int axis = 0; axis < entry.shape.rank(); ++axis) reply.number(static_cast<double>(entry.shape[axis]));
    }
  });
}

/// fetches, fed nodes, a tensor for each -> a tensor for each fetch. The caller leaves room for the reply.
int runSession(uint32_t session, double maxIterations, bool profiled) {
  return guarded([=] {
    Reader request;
    const std::vector<NodeId> fetches = request.indices();
    const std::vector<NodeId> fed = request.indices();
    std::vector<Tensor> feeds(fed.size());
    for (Tensor& feed : feeds) request.tensor(feed);
    lastProfile().entries.clear();
    Results results = fromAddress<Session>(session)->run(fetches, fed, feeds, static_cast<uint64_t>(maxIterations),
                                                         profiled ? &lastProfile() : nullptr);
    Writer reply;
    for (Tensor& result : results) reply.tensor(std::move(result));
  });
}

void foldCrc32cAt(uint32_t address, uint32_t blocks) { foldCrc32c(fromAddress<std::byte>(address), blocks); }

}  // namespace

EMSCRIPTEN_BINDINGS(graphs) {
  using emscripten::function;
  function("createGraph", createGraph);
  function("destroyGraph", destroyGraph);
  function("describeNodeKinds", describeNodeKinds);
  function("addNode", addNode);
  function("pinNode", pinNode);
  function("labelNode", labelNode);
  function("abandonLoop", abandonLoop);
  function("createSession", createSession);
  function("destroySession", destroySession);
  function("streamPosition", streamPosition);
  function("seekStream", seekStream);
  function("takeProfile", takeProfile);
  function("runSession", runSession);
  function("foldCrc32c", foldCrc32cAt);
}

}  // namespace tensorcast
