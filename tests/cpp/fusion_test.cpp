// Layer norm, attention and recurrent cells, each of which a loaded model runs as one step.

#include <cmath>

#include "support/network.h"

namespace tensorcast::test {
namespace {

struct Transformer : Network {
  Both mean(const Both& x, int axis = -1) { return apply("reduceMean", {x, integers({axis})}, {{"keepDims", 1}}); }
  Both times(const Both& a, const Both& b) { return apply("multiply", {a, b}); }
  Both plus(const Both& a, const Both& b) { return apply("add", {a, b}); }
  Both softmax(const Both& x, int axis = -1) { return apply("softmax", {x, constant(integer(axis))}); }

  /// As Keras 3 writes it.
  Both layerNorm(const Both& x, int axis = -1) {
    const Both average = mean(x, axis);
    const Both variance = mean(apply("squaredDifference", {x, apply("stopGradient", {average})}), axis);
    const Both factor = times(apply("rsqrt", {plus(variance, number(1e-3))}), weights({x.value.shape[2]}));
    return plus(times(x, factor), perChannel("add", times(apply("negative", {average}), factor)));
  }

  Both heads(const Shape& shape) { return apply("transpose", {input(shape), integers({0, 2, 1, 3})}); }
};

TEST_CASE_METHOD(Transformer, "a layer norm is one step, however it is spelled", "[optimize]") {
  for (const int length : {1, 3, 15, 16, 21, 3000}) {
    const Both x = input({2, 3, length});
    check(layerNorm(x), 1);
    const Both centred = apply("subtract", {x, mean(x)});
    const Both variance = plus(number(1e-5), mean(apply("square", {centred})));
    const Both unit = apply("divide", {centred, apply("sqrt", {variance})});
    check(unit, 1);
    check(perChannel("subtract", perChannel("multiply", unit)), 1);
    check(plus(unit, x), 2);
  }
  check(layerNorm(input({0, 3, 8})), 1);
}

TEST_CASE_METHOD(Transformer, "what only resembles a layer norm is left alone", "[optimize]") {
  const Both x = input({2, 5, 5});
  check(layerNorm(x, 1), 5);
  const Both centred = apply("subtract", {x, mean(x)});
  const Both inverse = apply("rsqrt", {plus(mean(times(centred, centred)), number(1e-3))});
  check(times(centred, inverse), 1);
  check(times(x, inverse), 4);
  check(times(times(centred, inverse), centred), 5);
}

TEST_CASE_METHOD(Transformer, "a layer norm keeps a NaN in its row, and small differences of large values",
                 "[optimize]") {
  const Both x =
      feed(tensorOf(Float32, {3, 1, 4}, {1, NAN, 2, 3, 1e6 - 1, 1e6 + 1, 1e6 - 3, 1e6 + 3, INFINITY, 0, 0, 0}));
  const Both centred = apply("subtract", {x, mean(x)});
  checkEach(times(centred, apply("rsqrt", {plus(mean(apply("square", {centred})), number(1e-3))})), 1, 2);
}

TEST_CASE_METHOD(Transformer, "attention is one step, at every tail", "[optimize]") {
  for (const auto& [queries, keys, depth] : {std::tuple{1, 16, 1}, {5, 17, 6}, {33, 70, 16}, {64, 23, 13}, {3, 4, 8}}) {
    const Both scores = einsum("aecd,abcd->acbe", input({2, keys, 3, 8}), input({2, queries, 3, 8}));
    const Both values = input({2, keys, 3, depth});
    const auto attend = [&](const Both& shares) { return einsum("acbe,aecd->abcd", shares, values); };
    check(attend(softmax(scores)), 1);
    check(attend(softmax(plus(times(scores, number(0.35)), input({2, 1, 1, keys})))), 1);
    const Both visible = apply("less", {input({queries, keys}), number(0.5)});
    check(attend(times(softmax(apply("where", {visible, scores, number(-1e9)})), input({2, 1, queries, 1}))), 2);
    check(attend(softmax(scores, 2)), 3);
  }
}

TEST_CASE_METHOD(Transformer, "attention takes in the transposes of its heads, and keeps no whole scores",
                 "[optimize]") {
  const Both scores = apply("matmul", {heads({1, 300, 2, 4}), heads({1, 200, 2, 4})}, {{"transposeB", 1}});
  const Both mixed = apply("matmul", {softmax(apply("divide", {scores, number(2)})), heads({1, 200, 2, 5})});
  CHECK(check(apply("transpose", {mixed, integers({0, 2, 1, 3})}), 1).peakBytes < scores.value.buffer.size() / 4);
  const Both turned = apply("transpose", {input({2, 20, 3, 4}), integers({0, 2, 3, 1})});
  check(apply("matmul", {softmax(apply("matmul", {heads({2, 7, 3, 4}), turned})), input({2, 3, 20, 6})}), 1);
}

TEST_CASE_METHOD(Transformer, "attention whose operands broadcast runs as it was written", "[optimize]") {
  const Both scores = apply("matmul", {input({3, 5, 4}), input({1, 4, 20})});
  check(apply("matmul", {softmax(scores), input({3, 20, 2})}), 1);
  const Both single = apply("matmul", {input({1, 5, 4}), input({1, 4, 20})});
  check(apply("matmul", {softmax(plus(single, input({3, 1, 20}))), input({1, 20, 2})}), 1);
}

TEST_CASE_METHOD(Transformer, "a mask of minus infinity hides a huge value from attention", "[optimize]") {
  std::vector<double> mask(16, -INFINITY);
  mask[3] = 0;
  std::vector<double> values(16, 3e38);
  values[3] = 1e-30;
  const Both scores =
      plus(apply("matmul", {input({1, 2, 4}), input({1, 4, 16})}), constant(tensorOf(Float32, {16}, mask)));
  checkEach(apply("matmul", {softmax(scores), feed(tensorOf(Float32, {1, 16, 1}, values))}), 1, 1);
}

struct Cell : Transformer {
  std::vector<Both> split(const Both& x, int count) {
    const Both axis = constant(integer(-1));
    const Settings settings{{"count", static_cast<double>(count)}};
    NodeId node = apply("split", {x, axis}, settings).node;
    std::vector<Both> parts;
    for (const Tensor& value : runAll("split", {x.value, axis.value}, settings)) parts.push_back({node++, value});
    return parts;
  }
  Both gate(const Both& x) { return apply("sigmoid", {x}); }
};

TEST_CASE_METHOD(Cell, "the gates of a cell are one step, with the bits of its ops", "[optimize]") {
  for (const auto& [rows, units, stateRows] :
       {std::tuple{1, 5, 1}, {3, 16, 3}, {70, 301, 70}, {4, 7, 1}, {1, 7, 4}, {0, 3, 0}}) {
    const Both state = input({stateRows, units});
    const auto lstm = split(perChannel("add", plus(input({rows, 4 * units}), input({rows, 4 * units}))), 4);
    const Both memory = plus(times(gate(lstm[1]), state), times(gate(lstm[0]), apply("tanh", {lstm[2]})));
    const Both output = times(gate(lstm[3]), apply("tanh", {memory}));
    checkEach(apply("concat", {output, memory, constant(integer(1))}), 2, 0);
    checkEach(apply("concat", {lstm[0], gate(lstm[3]), constant(integer(1))}), 2, 0);

    const auto seen = split(input({rows, 3 * units}), 3);
    const auto recalled = split(input({stateRows, 3 * units}), 3);
    const Both update = gate(plus(seen[0], recalled[0]));
    const Both candidate = apply("tanh", {plus(seen[2], times(gate(plus(seen[1], recalled[1])), recalled[2]))});
    checkEach(plus(times(update, state), times(apply("subtract", {number(1), update}), candidate)), 1, 0);
  }
}

TEST_CASE_METHOD(Cell, "gates end where a product needs one of them", "[optimize]") {
  const auto parts = split(input({2, 12}), 2);
  const Both recalled = apply("matmul", {times(gate(parts[0]), input({2, 6})), weights({6, 6})});
  check(times(apply("tanh", {recalled}), parts[1]), 3);
}

/// Sums the products of the steps of a sequence with a matrix, in a loop whose index starts at `first`.
struct Walk : Network {
  Outcome run(const Tensor& sequence, bool asList, int first, int stride, int passes, Tensor& expected) {
    const Both x = feed(sequence);
    const Both matrix = weights({sequence.shape[2], 2048});
    const NodeId any = constant(integer(-1)).node;
    const auto node = [&](const char* name, const std::vector<NodeId>& inputs, DType target = Invalid) {
      return graph.add({.kind = NodeKind::Op, .name = name, .inputs = inputs, .op = &op(name), .target = target});
    };
    const NodeId items = asList ? node("list.fromTensor", {x.node, any}) : x.node;
    const NodeId item = asList ? integers({sequence.shape[1], sequence.shape[2]}).node : constant(integer(0)).node;
    const NodeId start = constant(integer(first)).node;
    const NodeId end = constant(integer(first + stride * passes)).node;
    const NodeId step = constant(integer(stride)).node;
    const Both zeros = weights({sequence.shape[1], 2048});
    graph.add({NodeKind::Loop, "loop"});
    const NodeId index = graph.add({NodeKind::Carry, "index", {Int32, {}, {}}, {start}});
    const NodeId total = graph.add({NodeKind::Carry, "total", {Float32, zeros.value.shape, {}}, {zeros.node}});
    graph.add({NodeKind::LoopTest, "test", {}, {node("notEqual", {index, end})}});
    const NodeId picked =
        asList ? node("list.get", {items, index, item}, Float32) : node("gather", {items, index, item});
    const NodeId sum = node("add", {total, node("matmul", {picked, matrix.node})});
    const NodeId last = graph.add({NodeKind::LoopEnd, "end", {}, {node("add", {index, step}), sum}});
    expected = Session(graph, 1).run(std::vector{last + 2}, fed, feeds)[0];
    return runAsModel(last + 2);
  }
};

TEST_CASE("a loop that walks along a sequence has its steps multiplied together", "[optimize]") {
  const Tensor sequence = exactSamples(Float32, {150, 2, 1});
  constexpr size_t kStepBytes = size_t{2} * 2048 * sizeof(float);
  for (const bool asList : {false, true}) {
    for (const auto& [first, stride, passes] : {std::tuple{0, 1, 150}, {149, -1, 150}, {20, 1, 3}, {0, 2, 75}}) {
      Tensor expected;
      const size_t before = memoryUse().liveBytes;
      {
        const Outcome outcome = Walk().run(sequence, asList, first, stride, passes, expected);
        requireEqual(outcome.value, expected, 0);
        CHECK((outcome.peakBytes > 60 * kStepBytes) == (stride != 2));
        CHECK(outcome.peakBytes < 80 * kStepBytes);
      }
      expected = {};
      CHECK(memoryUse().liveBytes == before);
    }
  }
}

}  // namespace
}  // namespace tensorcast::test
