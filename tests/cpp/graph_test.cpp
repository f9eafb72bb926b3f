#include "support/harness.h"
#include "tensorcast/session.h"

namespace tensorcast::test {
namespace {

using enum ErrorCode;
using Nodes = std::vector<NodeId>;

/// A graph with a call for each kind of node.
struct TestGraph : Graph {
  NodeId addConstant(const char* name, const Tensor& value) { return add({NodeKind::Constant, name, value}); }
  NodeId addPlaceholder(const char* name, DType dtype, const Shape& shape, const Nodes& fallback = {}) {
    return add({NodeKind::Placeholder, name, {dtype, shape, {}}, fallback});
  }
  NodeId addOp(const char* name, const Nodes& inputs, DType target, const Settings& settings = {}) {
    return add({NodeKind::Op, name, {}, inputs, {}, &op(name), target, attributesFor(op(name), settings)});
  }
  NodeId addVariable(const char* name, NodeId initial) { return add({NodeKind::Variable, name, {}, {initial}}); }
  NodeId addAssignment(const char* name, NodeId variable, NodeId value, const OpDef* combine = nullptr) {
    return add({.kind = NodeKind::Assignment, .name = name, .inputs = {value}, .op = combine, .link = variable});
  }
};

/// A graph with a session on it.
struct Model {
  TestGraph graph;
  Session session{graph, 1};

  NodeId constant(double value, DType dtype = Float32) { return graph.addConstant("constant", scalarOf(dtype, value)); }
  NodeId apply(const char* name, const Nodes& inputs, DType target = Invalid) {
    return graph.addOp(name, inputs, target);
  }
  Tensor fetch(NodeId node, const Nodes& fed = {}, const Tensors& feeds = {}) {
    return session.run(Nodes{node}, fed, feeds)[0];
  }
  void initialize(NodeId variable) { fetch(variable - 1); }
};

TEST_CASE_METHOD(Model, "a fused chain gives the bits of its ops run singly", "[graph]") {
  for (const DType dtype : each(kFloats)) {
    const NodeId x = graph.addPlaceholder("x", dtype, {kUnknown, 3});
    const NodeId bias = graph.addPlaceholder("bias", dtype, {3});
    // Longer than one pipeline holds, with a value that two ops read.
    NodeId chain = x;
    for (int i = 0; i < 20; ++i)
      chain = apply("add", {apply("multiply", {apply("tanh", {chain}), x}), apply("exp", {bias})});
    const NodeId last = apply("cast", {chain}, Int8);
    for (const int64_t rows : {0, 1, 5, 6, 11, 343, 1500}) {
      const Tensor input = uniformSamples(dtype, {rows, 3}, -50, 50, rows);
      const Tensor shift = uniformSamples(dtype, {3}, -1, 1, rows);
      Tensor expected = input;
      for (int i = 0; i < 20; ++i)
        expected = run("add", {run("multiply", {run("tanh", {expected}), input}), run("exp", {shift})});
      requireEqual(fetch(chain, {x, bias}, {input, shift}), expected);
      Profile profile{[] { return 0.0; }};
      const Tensor narrow = session.run(Nodes{last}, Nodes{x, bias}, Tensors{input, shift}, UINT64_MAX, &profile)[0];
      requireEqual(narrow, run("cast", {expected}, {}, Int8));
      // 81 ops, 16 at a time, but for the few that a full pipeline leaves on their own.
      const auto ran = [](const Profile::Entry& entry) { return !entry.nodes.empty(); };
      REQUIRE(std::ranges::count_if(profile.entries, ran) <= 11);
    }
  }
}

TEST_CASE_METHOD(Model, "a run leaves its feeds as they were, and holds no memory afterwards", "[graph]") {
  const NodeId x = graph.addPlaceholder("x", Float32, Shape::unknown());
  const NodeId y = apply("square", {apply("negative", {x})});
  const Tensor input = exactSamples(Float32, {100});
  const size_t before = memoryUse().liveBytes;
  fetch(y, {x}, {input});
  CHECK(memoryUse().liveBytes == before);
  requireEqual(input, exactSamples(Float32, {100}));
}

TEST_CASE_METHOD(Model, "feeds are checked, and any node can be fed", "[graph]") {
  const NodeId x = graph.addPlaceholder("x", Float32, {});
  const NodeId twice = apply("add", {x, x});
  const NodeId scale = graph.addPlaceholder("scale", Float32, {}, {constant(10)});
  const NodeId y = apply("multiply", {twice, scale});
  const Tensor three = scalarOf(Float32, 3);
  requireEqual(fetch(y, {x}, {three}), scalarOf(Float32, 60));
  requireEqual(fetch(y, {twice}, {three}), scalarOf(Float32, 30));
  requireEqual(fetch(y, {x, scale}, {three, three}), scalarOf(Float32, 18));
  requireRefusal(InvalidFeed, "'x' (float32 []) was not fed", [&] { fetch(y); });
  requireRefusal(InvalidFeed, "cast it to float32", [&] { fetch(y, {x}, {scalarOf(Int32, 3)}); });
  requireRefusal(InvalidFeed, "shape [2]", [&] { fetch(y, {x}, {listOf({1, 2}, Float32)}); });
  requireRefusal(InvalidFeed, "fed twice", [&] { fetch(y, {x, x}, {three, three}); });
}

TEST_CASE_METHOD(Model, "shapes are inferred while the graph is built", "[graph]") {
  const NodeId x = graph.addPlaceholder("x", Float32, {kUnknown, 3});
  CHECK(text(graph[apply("zeros", {apply("shape", {x})})].type.shape) == "[null, 3]");
  const NodeId y = graph.addPlaceholder("y", Float32, {4});
  requireRefusal(InvalidShape, "'y' (float32 [4])", [&] { apply("add", {x, y}); });
  requireRefusal(InvalidShape, "placeholder 'x'", [&] { graph.addVariable("v", apply("abs", {x})); });
}

TEST_CASE_METHOD(Model, "variables belong to a session, and a failed run changes none", "[graph]") {
  const NodeId count = graph.addVariable("count", constant(5, Int32));
  const NodeId step = graph.addAssignment("step", count, constant(2, Int32), &op("add"));
  const NodeId failure = apply("floorDiv", {step, constant(0, Int32)});
  requireRefusal(UninitializedVariable, "'count'", [&] { fetch(count); });
  initialize(count);
  requireEqual(fetch(step), scalarOf(Int32, 7));
  requireRefusal(InvalidValue, "at node 'floorDiv'", [&] { fetch(failure); });
  requireEqual(fetch(count), scalarOf(Int32, 7));
  requireRefusal(UninitializedVariable, "'count'", [&] { Session(graph, 1).run(Nodes{count}, {}, {}); });
  requireRefusal(InvalidDType, "cast it first", [&] { graph.addAssignment("wrong", count, constant(1)); });
}

TEST_CASE_METHOD(Model, "a seeded op moves on in each run, and starts again in a new session", "[graph]") {
  const Nodes inputs{constant(0), constant(1), graph.addConstant("shape", listOf({9}))};
  const NodeId draw = graph.addOp("random.uniform", inputs, Invalid, {{"key", 1}, {"stream", 2}});
  const Tensor first = fetch(draw);
  CHECK_FALSE(difference(fetch(draw), first).empty());
  requireEqual(Session(graph, 99).run(Nodes{draw}, {}, {})[0], first);
}

}  // namespace
}  // namespace tensorcast::test
