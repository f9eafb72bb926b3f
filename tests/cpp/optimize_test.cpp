#include <cmath>

#include "support/harness.h"
#include "tensorcast/session.h"

namespace tensorcast::test {
namespace {

/// A node, and the value that eager calls give it.
struct Both {
  NodeId node;
  Tensor value;
};

/// Builds a graph while it runs the same ops one at a time.
struct Network {
  Graph graph;
  std::vector<NodeId> fed;
  Tensors feeds;
  uint64_t seed = 0;

  Both constant(const Tensor& value) { return {graph.add({NodeKind::Constant, "constant", value}), value}; }
  Both number(double value) { return constant(scalarOf(Float32, value)); }
  Both weights(const Shape& shape) { return constant(uniformSamples(Float32, shape, -1, 1, ++seed)); }

  /// Its batch is not declared.
  Both input(const Shape& shape) {
    Shape declared = shape;
    declared.set(0, kUnknown);
    fed.push_back(graph.add({NodeKind::Placeholder, "input", {Float32, declared, {}}}));
    return {fed.back(), feeds.emplace_back(uniformSamples(Float32, shape, -1, 1, ++seed))};
  }

  Both apply(const char* name, const std::vector<Both>& inputs, const Settings& settings = {}) {
    Node node{.kind = NodeKind::Op, .name = name, .op = &op(name), .attributes = attributesFor(op(name), settings)};
    Tensors values;
    for (const Both& input : inputs) {
      node.inputs.push_back(input.node);
      values.push_back(input.value);
    }
    return {graph.add(node), run(name, values, settings)};
  }

  Both convolve(const Both& x, int taps, int columns, double stride = 1) {
    const bool depthwise = columns == 0;
    return apply("conv2d", {x, weights({taps, taps, x.value.shape[3], depthwise ? 1 : columns})},
                 {{"strides", {stride, stride}}, {"padding", 1}, {"depthwise", depthwise ? 1.0 : 0.0}});
  }
  Both perChannel(const char* name, const Both& x) {
    return apply(name, {x, weights({x.value.shape[x.value.shape.rank() - 1]})});
  }

  /// Checks the result in both kinds of session, and gives the number of steps in the one that reassociates.
  size_t check(const Both& result) {
    const std::vector<NodeId> fetches{result.node};
    requireEqual(Session(graph, 1).run(fetches, fed, feeds)[0], result.value);
    Profile profile{[] { return 0.0; }};
    Graph own = graph;
    const Tensor actual = Session(own, 1, true).run(fetches, fed, feeds, UINT64_MAX, &profile)[0];
    REQUIRE(actual.shape == result.value.shape);
    float largest = 1;
    bool close = true;
    for (size_t i = 0; i < actual.size(); ++i) largest = std::max(largest, std::abs(result.value.data<float>()[i]));
    for (size_t i = 0; i < actual.size(); ++i) {
      close &= std::abs(actual.data<float>()[i] - result.value.data<float>()[i]) <= 1e-5F * largest;
    }
    REQUIRE(close);
    return std::ranges::count_if(profile.entries, [](const Profile::Entry& entry) { return !entry.nodes.empty(); });
  }
};

TEST_CASE("a layer takes in its padding, batch norm, residual and activation", "[optimize]") {
  for (const int columns : {0, 1, 3, 8, 13, 300}) {
    Network n;
    const Both x = n.input({2, 5, 7, 12});
    const Both sides = n.constant(tensorOf(Int32, {4, 2}, {0, 0, 0, 2, 1, 1, 0, 0}));
    const Both padded = n.apply("pad", {x, n.number(0), sides});
    const Both sums = n.apply("conv2d", {padded, n.weights({3, 3, 12, std::max(columns, 1)})},
                              {{"depthwise", columns == 0 ? 1.0 : 0.0}});
    const Both normal = n.perChannel("add", n.perChannel("multiply", n.perChannel("subtract", sums)));
    const Both joined = n.apply("add", {n.input(normal.value.shape), normal});
    CHECK(n.check(n.apply("minimum", {n.apply("relu", {joined}), n.number(2)})) == 1);
    CHECK(n.check(n.perChannel("leakyRelu", joined)) == 1);
    CHECK(n.check(n.apply("relu6", {n.perChannel("add", sums)})) == 1);
    const Both gate = n.apply("relu6", {n.apply("add", {normal, n.number(3)})});
    CHECK(n.check(n.apply("multiply", {normal, n.apply("divide", {gate, n.number(6)})})) == 1);
    CHECK(n.check(n.apply("multiply", {n.apply("multiply", {n.number(0.25), normal}), gate})) == 1);
  }
}

TEST_CASE("a layer may write over a residual that is done with", "[optimize]") {
  for (const int channels : {1, 5, 16}) {
    Network n;
    const Both x = n.input({1, 70, 70, 16});
    const Both skip = n.apply("tanh", {n.convolve(x, 1, channels)});
    n.check(n.apply("add", {n.convolve(x, 3, channels), skip}));
    n.check(n.apply("add", {n.convolve(skip, 3, channels), skip}));
    n.check(n.apply("add", {n.convolve(n.convolve(n.convolve(x, 1, 24), 3, 0), 1, channels), skip}));
  }
}

TEST_CASE_METHOD(Network, "what cannot be folded into a layer still runs", "[optimize]") {
  const Both y = convolve(input({1, 4, 4, 4}), 3, 4);
  check(apply("subtract", {weights({4}), y}));
  check(apply("add", {y, weights({4, 1})}));
  check(apply("add", {y, weights({1, 1, 1, 1, 4})}));
  check(apply("add", {y, y}));
  check(apply("add", {apply("relu", {y}), y}));
  check(perChannel("add", apply("relu", {y})));
  check(perChannel("multiply", apply("add", {y, input(y.value.shape)})));
  // Only a run shows that these broadcast.
  check(apply("relu6", {apply("add", {y, input({3, 4, 4, 4})})}));
  check(perChannel("leakyRelu", apply("add", {convolve(input({3, 4, 4, 4}), 1, 4), y})));
}

TEST_CASE("depthwise blocks give the same results band by band", "[optimize]") {
  for (const int stride : {1, 2, 4}) {
    for (const int taps : {3, 5}) {
      Network n;
      const Both x = n.input({2, 45, 37, 5});
      const Both wide = n.apply("relu6", {n.perChannel("add", n.convolve(x, taps - 2, 36))});
      const Both middle = n.apply("relu", {n.convolve(wide, taps, 0, stride)});
      const Both narrow = n.convolve(middle, 1, 5);
      CHECK(n.check(n.apply("add", {narrow, n.input(narrow.value.shape)})) == 1);
      CHECK(n.check(middle) == 1);
      CHECK(n.check(n.convolve(middle, 1, 5, 2)) == 2);
      CHECK(n.check(n.convolve(n.convolve(n.input(wide.value.shape), taps, 0, stride), 1, 8)) == 1);
    }
  }
}

TEST_CASE("Winograd's squares cover any size of output", "[optimize]") {
  for (const int side : {6, 7, 19}) {
    Network n;
    const Both x = n.input({2, side, 13, 20});
    CHECK(n.check(n.apply(
              "relu", {n.apply("add", {n.perChannel("add", n.convolve(x, 3, 24)), n.input({2, side, 13, 24})})})) == 1);
    n.check(n.apply("conv2d", {x, n.weights({3, 3, 20, 16})}, {{"padding", 2}, {"explicitPadding", {3, 0, 0, 1}}}));
  }
}

TEST_CASE_METHOD(Network, "products with constant weights are layers too", "[optimize]") {
  for (const int rows : {0, 1, 6}) {
    const Both x = input({rows, 3, 10});
    CHECK(check(apply("relu", {perChannel("add", apply("matmul", {x, weights({10, 27})}))})) == 1);
    CHECK(check(perChannel("multiply", apply("matmul", {x, weights({9, 10})}, {{"transposeB", 1}}))) == 1);
    const auto einsum = [&](const std::string& equation, const Shape& shape) {
      return apply("einsum", {x, weights(shape)},
                   {{"equation", std::vector<double>(equation.begin(), equation.end())}});
    };
    CHECK(check(apply("add", {einsum("abc,cde->abde", {10, 2, 5}), weights({2, 5})})) == 1);
    CHECK(check(perChannel("add", einsum("abc,bcd->ad", {3, 10, 4}))) == 1);
    check(einsum("abc,cd->adb", {10, 3}));
  }
}

TEST_CASE_METHOD(Network, "a GELU stays close, and a large sum may replace an input that is done with", "[optimize]") {
  const Both x = apply("tan", {input({3, 4001})});
  const Both gate = apply("erfc", {apply("multiply", {apply("negative", {x}), number(0.7071)})});
  check(apply("multiply", {apply("multiply", {number(0.5), x}), gate}));
  const Both sum = apply("add", {apply("softmax", {x, constant(integer(1))}), x});
  check(apply("add", {apply("softmax", {sum, constant(integer(0))}), sum}));
}

TEST_CASE_METHOD(Network, "a model keeps one copy of its weights, and can still give them", "[optimize]") {
  const Shape shape{3, 3, 32, 33};
  const Both x = input({1, 3, 3, 32});
  const size_t before = memoryUse().liveBytes;
  const NodeId filter = weights(shape).node;
  const size_t bytes = memoryUse().liveBytes - before;
  const NodeId y = graph.add({.kind = NodeKind::Op, .name = "y", .inputs = {x.node, filter}, .op = &op("conv2d")});
  const NodeId z = graph.add({.kind = NodeKind::Op, .name = "z", .inputs = {y}, .op = &op("tanh")});
  Session session(graph, 1, true);
  const auto fetch = [&](NodeId node) { return session.run(std::vector{node}, fed, feeds)[0]; };
  for (const NodeId node : {y, z, y}) {
    fetch(node);
    CHECK(memoryUse().liveBytes - before < bytes * 3 / 2);
  }
  const Tensor original = uniformSamples(Float32, shape, -1, 1, seed);
  requireEqual(fetch(filter), original);
  requireEqual(fetch(y), run("conv2d", {x.value, original}));
}

}  // namespace
}  // namespace tensorcast::test
