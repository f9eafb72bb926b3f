#include <numbers>

#include "support/network.h"

namespace tensorcast::test {
namespace {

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
    n.check(n.apply("minimum", {n.apply("relu", {joined}), n.number(2)}), 1);
    n.check(n.perChannel("leakyRelu", joined), 1);
    n.check(n.apply("relu6", {n.perChannel("add", sums)}), 1);
    const Both gate = n.apply("relu6", {n.apply("add", {normal, n.number(3)})});
    n.check(n.apply("multiply", {normal, n.apply("divide", {gate, n.number(6)})}), 1);
    n.check(n.apply("multiply", {n.apply("multiply", {n.number(0.25), normal}), gate}), 1);
  }
}

TEST_CASE("a layer may write over a residual that is done with", "[optimize]") {
  for (const int channels : {1, 5, 16}) {
    Network n;
    const Both x = n.input({1, 70, 70, 16});
    const Both skip = n.apply("tanh", {n.convolve(x, 1, channels)});
    const Both spare = n.apply("tanh", {n.input(skip.value.shape)});
    const size_t bytes = skip.value.buffer.size();
    CHECK(n.check(n.apply("add", {n.convolve(x, 1, channels), spare}), 2).peakBytes < bytes * 3 / 2);
    n.check(n.apply("add", {n.convolve(x, 3, channels), skip}), 3);
    n.check(n.apply("add", {n.convolve(skip, 3, channels), skip}), 3);
    n.check(n.apply("add", {n.convolve(n.convolve(n.convolve(x, 1, 24), 3, 0), 1, channels), skip}), 3);
  }
}

TEST_CASE_METHOD(Network, "what cannot be folded into a layer still runs", "[optimize]") {
  const Both y = convolve(input({1, 4, 4, 4}), 3, 4);
  check(apply("subtract", {weights({4}), y}), 2);
  check(apply("add", {y, weights({4, 1})}), 2);
  check(apply("add", {y, weights({1, 1, 1, 1, 4})}), 2);
  check(apply("add", {y, y}), 2);
  check(apply("add", {apply("relu", {y}), y}), 2);
  check(perChannel("add", apply("relu", {y})), 2);
  check(perChannel("multiply", apply("add", {y, input(y.value.shape)})), 2);
  // Only a run shows that these broadcast.
  check(apply("relu6", {apply("add", {y, input({3, 4, 4, 4})})}), 1);
  check(perChannel("leakyRelu", apply("add", {convolve(input({3, 4, 4, 4}), 1, 4), y})), 2);
}

TEST_CASE("depthwise blocks give the same results band by band", "[optimize]") {
  for (const int stride : {1, 2, 4}) {
    for (const int taps : {3, 5}) {
      Network n;
      const Both x = n.input({2, 45, 37, 5});
      const Both wide = n.apply("relu6", {n.perChannel("add", n.convolve(x, taps - 2, 36))});
      const Both middle = n.apply("relu", {n.convolve(wide, taps, 0, stride)});
      const Both narrow = n.convolve(middle, 1, 5);
      const Outcome block = n.check(n.apply("add", {narrow, n.input(narrow.value.shape)}), 1);
      CHECK(block.peakBytes < wide.value.buffer.size());
      n.check(middle, 1);
      n.check(n.convolve(middle, 1, 5, 2), 2);
      n.check(n.convolve(n.convolve(n.input(wide.value.shape), taps, 0, stride), 1, 8), 1);
    }
  }
}

TEST_CASE("Winograd's squares cover any size of output", "[optimize]") {
  for (const int side : {6, 7, 19}) {
    Network n;
    const Both x = n.input({2, side, 13, 20});
    n.check(n.apply("relu", {n.apply("add", {n.perChannel("add", n.convolve(x, 3, 24)), n.input({2, side, 13, 24})})}),
            1);
    const Both sums =
        n.apply("conv2d", {x, n.weights({3, 3, 20, 16})}, {{"padding", 2}, {"explicitPadding", {3, 0, 0, 1}}});
    // The direct way would give the bits of the eager call.
    CHECK_FALSE(difference(n.check(sums, 1).value, sums.value).empty());
  }
}

TEST_CASE_METHOD(Network, "products with constant weights are layers too", "[optimize]") {
  for (const int rows : {0, 1, 6}) {
    const Both x = input({rows, 3, 10});
    check(apply("relu", {perChannel("add", apply("matmul", {x, weights({10, 27})}))}), 1);
    check(perChannel("multiply", apply("matmul", {x, weights({9, 10})}, {{"transposeB", 1}})), 1);
    check(apply("add", {einsum("abc,cde->abde", x, weights({10, 2, 5})), weights({2, 5})}), 1);
    check(perChannel("add", einsum("abc,bcd->ad", x, weights({3, 10, 4}))), 1);
    check(perChannel("add", einsum("abc,cd->adb", x, weights({10, 3}))), 2);
  }
}

TEST_CASE_METHOD(Network, "a product takes in its bias and GELU, even past a reshape", "[optimize]") {
  const auto gelu = [&](const Both& x, double slope) {
    return apply("multiply",
                 {apply("multiply", {x, apply("erfc", {apply("divide", {x, number(slope)})})}), number(0.5)});
  };
  const double root = -std::numbers::sqrt2;
  for (const int columns : {1, 6, 300}) {
    const Both sums = apply("matmul", {input({70, 12}), weights({12, columns})});
    check(gelu(perChannel("add", sums), root), 1);
    check(apply("relu", {gelu(sums, root)}), 2);
    check(gelu(sums, -1.5), 2);
    check(gelu(convolve(input({1, 5, 5, 4}), 1, columns), root), 1);
    // The reshape is the second step.
    check(gelu(perChannel("add", apply("reshape", {sums, integers({-1, 7, columns})})), root), 2);
    check(perChannel("add", apply("reshape", {sums, integers({-1, 2 * columns})})), 3);
  }
  check(gelu(convolve(input({1, 8, 8, 16}), 3, 16), root), 2);
  check(gelu(convolve(input({1, 8, 8, 16}), 1, 0), root), 2);
}

TEST_CASE_METHOD(Network, "a large sum may replace an input that is done with", "[optimize]") {
  const Both x = input({3, 4001});
  const Both sum = apply("add", {apply("softmax", {x, constant(integer(1))}), x});
  CHECK(check(sum, 2).peakBytes < x.value.buffer.size() * 3 / 2);
  check(apply("add", {apply("softmax", {sum, constant(integer(0))}), sum}), 4);
}

TEST_CASE_METHOD(Network, "a model keeps one copy of its weights, and can still give them", "[optimize]") {
  const Shape shape{3, 3, 32, 33};
  const Both x = input({1, 3, 3, 32});
  const size_t before = memoryUse().liveBytes;
  const NodeId filter = weights(shape).node;
  const size_t bytes = memoryUse().liveBytes - before;
  const NodeId y = graph.add({.kind = NodeKind::Op, .name = "y", .inputs = {x.node, filter}, .op = &op("conv2d")});
  const NodeId z = graph.add({.kind = NodeKind::Op, .name = "z", .inputs = {y}, .op = &op("tanh")});
  Session session(graph, 1, Rounding::Reassociated);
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
