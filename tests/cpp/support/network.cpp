#include "support/network.h"

#include <cmath>

namespace tensorcast::test {

Both Network::feed(const Tensor& value) {
  Shape declared = value.shape;
  declared.set(0, kUnknown);
  fed.push_back(graph.add({NodeKind::Placeholder, "input", {value.dtype, declared, {}}}));
  return {fed.back(), feeds.emplace_back(value)};
}

Both Network::apply(const char* name, const std::vector<Both>& inputs, const Settings& settings) {
  Node node{.kind = NodeKind::Op, .name = name, .op = &op(name), .attributes = attributesFor(op(name), settings)};
  Tensors values;
  for (const Both& input : inputs) {
    node.inputs.push_back(input.node);
    values.push_back(input.value);
  }
  return {graph.add(node), run(name, values, settings)};
}

Both Network::einsum(const std::string& equation, const Both& a, const Both& b) {
  return apply("einsum", {a, b}, {{"equation", std::vector<double>(equation.begin(), equation.end())}});
}

Both Network::convolve(const Both& x, int taps, int columns, double stride) {
  const bool depthwise = columns == 0;
  return apply("conv2d", {x, weights({taps, taps, x.value.shape[3], depthwise ? 1 : columns})},
               {{"strides", {stride, stride}}, {"padding", 1}, {"depthwise", depthwise ? 1.0 : 0.0}});
}

Both Network::perChannel(const char* name, const Both& x) {
  return apply(name, {x, weights({x.value.shape[x.value.shape.rank() - 1]})});
}

Outcome Network::runAsModel(NodeId fetch) const {
  Graph own = graph;
  Session session(own, 1, Rounding::Relaxed);
  Profile profile{[] { return 0.0; }};
  session.run(std::vector{fetch}, fed, feeds, UINT64_MAX, &profile);
  const size_t before = memoryUse().peakBytes = memoryUse().liveBytes;
  const Tensor value = session.run(std::vector{fetch}, fed, feeds)[0];
  const auto ran = [](const Profile::Entry& entry) { return !entry.nodes.empty(); };
  return {value, static_cast<size_t>(std::ranges::count_if(profile.entries, ran)), memoryUse().peakBytes - before};
}

Outcome Network::check(const Both& result, size_t steps) {
  requireEqual(Session(graph, 1).run(std::vector{result.node}, fed, feeds)[0], result.value);
  Outcome outcome = runAsModel(result.node);
  REQUIRE(outcome.value.shape == result.value.shape);
  const std::span expected(result.value.data<float>(), result.value.size());
  float largest = 1;
  for (const float value : expected) largest = std::max(largest, std::abs(value));
  bool close = true;
  for (size_t i = 0; i < expected.size(); ++i) {
    close &= std::abs(outcome.value.data<float>()[i] - expected[i]) <= 1e-5F * largest;
  }
  REQUIRE(close);
  REQUIRE(outcome.steps == steps);
  return outcome;
}

void Network::checkEach(const Both& result, size_t steps, double units) const {
  const Outcome outcome = runAsModel(result.node);
  requireEqual(outcome.value, result.value, units);
  REQUIRE(outcome.steps == steps);
}

}  // namespace tensorcast::test
