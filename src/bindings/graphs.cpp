// Entry points for graphs and sessions. Each comment gives the request's words, then the reply's.

#include <emscripten/bind.h>

#include "bindings/channel.h"
#include "tensorcast/session.h"

namespace tensorcast {
namespace {

using namespace channel;

/// -> address.
int createGraph() {
  return guarded([] { Writer().number(addressOf(new Graph)); });
}

void destroyGraph(uint32_t graph) { delete fromAddress<Graph>(graph); }

NodeId addRequestedNode(Graph& graph, NodeKind kind, const OpDef* op) {
  Reader request;
  Tensor given;
  request.tensor(given);
  const std::vector<NodeId> inputs = request.indices();
  std::vector<int64_t> attributes;
  request.integers(attributes);
  switch (kind) {
    case NodeKind::Constant:
      return graph.addConstant(text(), given);
    case NodeKind::Placeholder:
      if (inputs.empty()) return graph.addPlaceholder(text(), given.dtype, given.shape);
      return graph.addPlaceholderWithDefault(text(), inputs[0], given.shape);
    case NodeKind::Variable:
      return graph.addVariable(text(), inputs[0], attributes[0] != 0);
    case NodeKind::Assignment:
      return graph.addAssignment(text(), inputs[0], inputs[1], op);
    case NodeKind::Group:
      return graph.addGroup(text(), inputs);
    default:
      return graph.addOp(text(), *op, inputs, given.dtype, attributes, kind);
  }
}

/// A tensor or type (for an op, its target dtype), inputs, attributes -> id, type. The name is the text.
int addNode(uint32_t graphAddress, int kind, uint32_t op) {
  return guarded([=] {
    Graph& graph = *fromAddress<Graph>(graphAddress);
    const NodeId id = addRequestedNode(graph, static_cast<NodeKind>(kind), fromAddress<const OpDef>(op));
    Writer reply;
    reply.number(id);
    reply.type(graph[id].type);
  });
}

/// -> address.
int createSession(uint32_t graph, uint32_t entropyLow, uint32_t entropyHigh) {
  return guarded([=] {
    Writer().number(addressOf(new Session(*fromAddress<Graph>(graph), entropyLow | (uint64_t{entropyHigh} << 32))));
  });
}

void destroySession(uint32_t session) { delete fromAddress<Session>(session); }

/// fetches, fed nodes, a tensor for each -> a tensor for each fetch. The caller leaves room for the reply.
int runSession(uint32_t session) {
  return guarded([=] {
    Reader request;
    const std::vector<NodeId> fetches = request.indices();
    const std::vector<NodeId> fed = request.indices();
    std::vector<Tensor> feeds(fed.size());
    for (Tensor& feed : feeds) request.tensor(feed);
    Writer reply;
    for (Tensor& result : fromAddress<Session>(session)->run(fetches, fed, feeds)) reply.tensor(std::move(result));
  });
}

}  // namespace

EMSCRIPTEN_BINDINGS(graphs) {
  using emscripten::function;
  function("createGraph", createGraph);
  function("destroyGraph", destroyGraph);
  function("addNode", addNode);
  function("createSession", createSession);
  function("destroySession", destroySession);
  function("runSession", runSession);
}

}  // namespace tensorcast
